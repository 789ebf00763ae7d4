#include "llm/simd_json.hpp"

namespace tine {

namespace dom = simdjson::dom;

Json json_of(dom::element element) {
  switch (element.type()) {
    case dom::element_type::ARRAY: {
      const dom::array elements = element.get_array().value_unsafe();
      Json::array_t array;
      array.reserve(elements.size());
      for (const dom::element child : elements) array.push_back(json_of(child));
      return array;
    }
    case dom::element_type::OBJECT: {
      const dom::object members = element.get_object().value_unsafe();
      Json::object_t object;
      for (const auto [key, child] : members)
        object.insert_or_assign(std::string(key), json_of(child));
      return object;
    }
    case dom::element_type::STRING:
      return element.get_string().value_unsafe();
    case dom::element_type::INT64:
    case dom::element_type::UINT64:
      if (element.is_uint64()) return element.get_uint64().value_unsafe();
      return element.get_int64().value_unsafe();
    case dom::element_type::DOUBLE:
      return element.get_double().value_unsafe();
    case dom::element_type::BOOL:
      return element.get_bool().value_unsafe();
    case dom::element_type::NULL_VALUE:
      break;
  }
  return nullptr;
}

}  // namespace tine
