#include "actors/live/assembly.hpp"

#include <fmt/format.h>

#include "memory/phrases.hpp"
#include "memory/recall.hpp"
#include "prompts/budget.hpp"
#include "prompts/sections.hpp"
#include "protocols/digest.hpp"
#include "protocols/json.hpp"
#include "protocols/limits.hpp"
#include "tools/documents/retrieval.hpp"
#include "trace/encoder.hpp"

namespace tine::live {
namespace {

Tool forgetting(decltype(OwnTools::forget) forget) {
  auto run = [forget = std::move(forget)](const Json& arguments, const ToolContext& context) {
    if (!memory::asks_to_forget(context.request)) {
      throw Exception(ErrorCode::refused, "The user did not ask you to forget anything.");
    }
    return Json{{"forgotten", forget(context.user, arguments.at("key"))}};
  };
  return {
      .name = std::string(forget_tool),
      .description = "Erases something from long-term memory. Only when the user asks for that.",
      .parameters = Json::parse(R"({"type": "object", "required": ["key"], "properties": {"key": {
           "type": "string", "minLength": 1, "description": "The entry's key, or its subject."}}})"),
      .run = std::move(run),
      .callers = Callers::main_agent,
      .idempotent = true};
}

Tool fetching(decltype(OwnTools::fetch) fetch) {
  return {.name = std::string(fetch_tool),
          .description =
              "Brings back an evicted message by its id, or finds by their words the "
              "earlier turns that a conversation_brief has replaced.",
          .parameters = Json::parse(R"({"type": "object", "properties": {
              "id": {"type": "string"}, "offset": {"type": "integer", "minimum": 0},
              "query": {"type": "string"}}})"),
          .run = [fetch = std::move(fetch)](
                     const Json& arguments,
                     const ToolContext& context) { return fetch(arguments, context); },
          .read_only = true};
}

std::string short_digest(std::string_view text) {
  return fmt::format("{:08x}", digest(text) >> 32);
}

}  // namespace

Application assemble(Application application, const ContextOptions& context, OwnTools tools) {
  prompts::validate(context);
  prompts::render_static_sections(application);
  const prompts::Budget budget(context);
  if (application.memory) application.tools.push_back(forgetting(std::move(tools.forget)));
  if (auto& documents = application.documents) {
    if (!documents->search) throw Exception(ErrorCode::bad_setting, "the documents need `search`");
    require_between("documents.min_score", documents->min_score, 0, 1);
    require_between("documents.search_tokens", documents->search_tokens, 0, 10'000'000);
    if (documents->search_tokens == 0)
      documents->search_tokens = static_cast<int>(budget.search_tokens());
    application.tools.push_back(tools::document_search(*documents));
  }
  if (budget.has_window()) application.tools.push_back(fetching(std::move(tools.fetch)));
  return application;
}

std::string context_version(const Application& assembled, const Blueprint& blueprint) {
  const auto& context = blueprint.policy.context;
  std::string prompt =
      trace::encode(blueprint.prefix) + (context ? context->compaction_prompt : "");
  for (const Section& section : assembled.sections) prompt.append(section.name) += section.text;
  const auto& policy = assembled.memory;
  const auto& documents = assembled.documents;
  return fmt::format(
      "prompt.{}/assembler.{}/memory.{}/retrieval.{}", short_digest(prompt),
      prompts::assembler_version,
      policy ? short_digest(dump_json({memory::recall_version, policy->guidance})) : "none",
      documents ? short_digest(dump_json(
                      {documents->version, documents->min_score, documents->search_tokens}))
                : "none");
}

}  // namespace tine::live
