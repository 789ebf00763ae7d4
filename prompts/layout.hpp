#pragma once

// Where things stand in a request:
//
//     prefix | memory | brief | the user's sections | turns…
//
// Each of the three opening messages is one fact. A turn starts with a user message that has its
// facts before the user's words.

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "protocols/events.hpp"
#include "tine/parts.hpp"

namespace tine::prompts {

/// Raised whenever the same inputs would be laid out differently.
inline constexpr int assembler_version = 2;

inline constexpr std::string_view brief_tag = "conversation_brief";
inline constexpr std::string_view user_sections_tag = "user_instructions";
inline constexpr std::string_view turn_sections_tag = "turn_instructions";
inline constexpr std::string_view passage_tag = "passage";
inline constexpr std::string_view constraints_tag = "earlier_constraints";
inline constexpr std::string_view pinned_tag = "pinned";
inline constexpr std::string_view compact_tag = "write_brief";

inline constexpr std::array opening_tags{memory_tag, brief_tag, user_sections_tag};

/// An opening message is one fact and no words.
bool is_opening(const Message& message, std::string_view tag);
bool is_opening(const Message& message);

/// The texts of the sections that the last request stands under, by name; null if there are none.
Value sections_in_force(const History& history);

/// Models heed the start and the end best. So the best passage comes first, and the second best,
/// the constraints and the user's words come last.
Message request_message(const TurnView& turn, const TurnContext& context,
                        const std::string& state_name, bool is_pinned, const Value& files = {});

/// A history taken apart, to be rewritten.
struct Conversation {
  using Turn = std::vector<Message>;

  explicit Conversation(const History& history);

  /// Of the opening message with that tag; null if there is none.
  Json opening_value(std::string_view tag) const;
  /// Null takes it out.
  void set_opening(std::string_view tag, const std::string& json);

  std::int64_t tokens() const;
  /// With the first `count` turns.
  History history(std::size_t count) const;
  History history() const { return history(turns.size()); }

  /// A provider may bind reasoning to the messages before it. That of the last `spared` turns
  /// stays, since a turn in progress is refused without it.
  void drop_reasoning(std::size_t spared);

  std::vector<Message> opening;
  std::vector<Turn> turns;
};

/// `history` itself if it already opens with these sections.
History with_user_sections(const History& history, const Value& sections);

}  // namespace tine::prompts
