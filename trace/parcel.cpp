#include "trace/parcel.hpp"

#include <unordered_set>

#include "protocols/digest.hpp"
#include "trace/decoder.hpp"
#include "trace/encoder.hpp"
#include "trace/lines.hpp"

namespace tine::trace {
namespace {

/// A list of records, in which each comes after those that it refers to.
class Packer final : private Definitions {
 public:
  void add(const Event& event) {
    std::string encoded;
    encode(encoded, event, this);
    records_ += encoded + ',';
  }

  std::string finish() {
    if (records_.back() == ',') records_.pop_back();
    return std::move(records_ += ']');
  }

 private:
  void define(std::uint64_t id, const Message& message) override {
    if (!begin("message", id)) return;
    encode_in_full(records_ += R"(,"message":)", message);
    records_ += "},";
  }

  void define(std::uint64_t id, const Value& value) override {
    if (begin("value", id)) records_.append(R"(,"value":)").append(value.text()) += "},";
  }

  void define(const History& history) override {
    std::string added;
    for (const Message* message : history.messages()) {
      const std::uint64_t id = digest(*message);
      define(id, *message);
      append_id(added += added.empty() ? "" : ",", id);
    }
    if (begin("history", history.digest())) records_.append(R"(,"add":[)").append(added) += "]},";
  }

  bool begin(std::string_view type, std::uint64_t id) {
    if (!defined_.insert(id).second) return false;
    append_id(records_.append(R"({"type":")").append(type).append(R"(","id":)"), id);
    return true;
  }

  std::string records_ = "[";
  std::unordered_set<std::uint64_t> defined_;
};

}  // namespace

std::string pack(std::span<const Event> events) {
  Packer packer;
  for (const Event& event : events) packer.add(event);
  return packer.finish();
}

std::vector<Event> unpack(const Json& parcel) {
  Decoder decoder;
  std::vector<Event> events;
  for (const Json& record : parcel) {
    if (!decoder.define(record)) events.push_back(decoder.event(record));
  }
  return events;
}

}  // namespace tine::trace
