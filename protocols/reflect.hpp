#pragma once

#include <string_view>
#include <type_traits>

#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>

namespace tine {

/// Calls `visit(name, field)` for each field that BOOST_DESCRIBE_STRUCT lists.
template <class Struct, class Visitor>
void for_each_field(Struct& object, Visitor visit) {
  using Fields =
      boost::describe::describe_members<std::remove_const_t<Struct>, boost::describe::mod_public>;
  boost::mp11::mp_for_each<Fields>([&](auto field) {
    constexpr std::string_view name = decltype(field)::name;
    visit(name, object.*field.pointer);
  });
}

}  // namespace tine
