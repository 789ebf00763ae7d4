#include "llm/attempt.hpp"

#include <fmt/format.h>

#include "llm/reasoning.hpp"
#include "llm/request_parts.hpp"
#include "protocols/dialogue.hpp"
#include "protocols/json.hpp"
#include "protocols/tokens.hpp"

namespace tine::llm {
namespace {

/// OpenAI's Responses API refuses a lower cap.
constexpr int least_responses_cap = 16;
/// With less before it, the last request is as good as alone.
constexpr std::int64_t tokens_worth_a_probe = 256;

template <class Keeps>
FileData only(const FileData& data, const std::vector<FileRef>& files, Keeps keeps) {
  FileData kept;
  for (const FileRef& file : files) {
    if (const auto found = data.find(file.id); found != data.end() && keeps(file))
      kept.insert(*found);
  }
  return kept;
}

}  // namespace

Attempt::Attempt(const ModelCall& call, const Prefix& prefix, Endpoint::Model& model)
    : call_(call),
      model_(model),
      constraint_(
          constraint(model.profile.constrain, model.profile.wire.dialect, prefix, call.shape)) {
  if (model.lessons->refuses(constraint_)) constraint_.clear();
  if (call.files.empty()) return;
  const std::vector<FileRef> files = files_in(call.history);
  const std::vector<std::string> refused = refused_files(model.profile.wire, call.history);
  const auto is_taken = [&](const FileRef& file) {
    return model.takes(file) && std::ranges::count(refused, file.id) == 0;
  };
  if (!std::ranges::all_of(files, is_taken))
    fewer_files_ = taken_files_ = only(call.files, files, is_taken);
}

Extras Attempt::extras() const {
  return {model_.prefix_id, drops_reasoning_, fewer_files_ ? &*fewer_files_ : &call_.files};
}

const Message& Attempt::last_request() const {
  return *call_.history.messages(last_request_at(call_.history)).front();
}

std::string Attempt::body() const {
  const Profile& profile = model_.profile;
  std::string rest = request_rest(
      profile.wire, is_probe() ? History().with(last_request()) : call_.history, extras());
  rest.pop_back();
  const auto add_cap = [&](int tokens) {
    const int least = profile.wire.dialect == responses_dialect ? least_responses_cap : 1;
    fmt::format_to(std::back_inserter(rest), R"(,"{}":{})", profile.cap_field,
                   std::max(tokens, least));
  };
  if (is_probe()) {
    add_cap(least_responses_cap);
  } else if (call_.output_tokens > 0) {
    add_cap(call_.output_tokens);
    rest += members_of(dump_json(profile.fills_cap));
  } else if (call_.output_cap > 0 && profile.output_cap == 0) {
    add_cap(call_.output_cap);
  }
  if (stage_ == Stage::whole || stage_ == Stage::last_try) rest += constraint_;
  rest += '}';
  return rest;
}

bool Attempt::leave_more_out(const Failure& failure) {
  const int status = failure.status;
  // Routers and local servers answer so to a picture that their model cannot see.
  const bool is_of_files = !call_.files.empty() && (status == 404 || status == 415);
  if (failure.error.code != ErrorCode::provider || stage_ >= Stage::probe ||
      (status != 400 && status != 422 && status != 500 && !is_of_files))
    return false;
  if (!first_refusal_) first_refusal_ = failure;
  const bool may_be_field = status == 400 || status == 422;
  return (may_be_field && stage_ < Stage::no_constraint && enter(Stage::no_constraint)) ||
         (may_be_field && stage_ < Stage::no_reasoning && enter(Stage::no_reasoning)) ||
         enter(Stage::no_files) || (!is_of_files && enter(Stage::probe));
}

/// The latest first, since the others may have been taken before. A request's own files stay: they
/// are what it is about.
bool Attempt::drop_files() {
  constexpr int most_single_steps = 3;
  FileData left = *extras().files;
  const std::size_t before = left.size();
  const std::vector<FileRef> own = files_in(last_request());
  for (History rest = call_.history;
       !rest.empty() && (left.size() == before || file_steps_ >= most_single_steps);
       rest = rest.without_last()) {
    for (const FileRef& file : files_in(rest.back())) {
      if (std::ranges::count(own, file.id, &FileRef::id) == 0 && left.erase(file.id) > 0)
        dropped_files_.push_back(file.id);
    }
  }
  if (left.size() == before) return false;
  ++file_steps_;
  fewer_files_ = std::move(left);
  return true;
}

bool Attempt::try_whole_again() {
  if (first_refusal_.value().status != 500) return false;
  stage_ = Stage::last_try;
  dropped_files_.clear();
  fewer_files_ = taken_files_;
  return true;
}

bool Attempt::enter(Stage stage) {
  if (stage == Stage::no_constraint && constraint_.empty()) return false;
  if (stage == Stage::no_reasoning) {
    drops_reasoning_ =
        has_reasoning(with_valid_reasoning(model_.profile.wire, call_.history, extras()));
    if (!drops_reasoning_) return false;
  }
  if (stage == Stage::no_files && !drop_files()) return false;
  if (stage == Stage::probe &&
      guess_tokens(call_.history) - guess_tokens(last_request()) < tokens_worth_a_probe)
    return false;
  stage_ = stage;
  return true;
}

std::string_view Attempt::change() const {
  if (stage_ == Stage::no_constraint) return "without a constraint (request.constrain)";
  if (stage_ == Stage::no_reasoning) return "without the earlier reasoning";
  return is_probe() ? "whether it takes the last request alone"
                    : "without an earlier picture or PDF";
}

Failure Attempt::cause(Failure last) const {
  if (!first_refusal_ || last.error.code != ErrorCode::provider) return last;
  if (stage_ == Stage::last_try) return overflow();
  if (!last.retryable) last = *first_refusal_;
  // A model with a known window is known to take what its profile says.
  if (model_.profile.window_tokens == 0 && !files_in(last_request()).empty())
    last.error.message +=
        fmt::format(" (the request has a file, and {} may not take {})", model_.profile.wire.model,
                    files_in(last_request()).front().kind());
  return last;
}

Failure Attempt::overflow() const {
  return {with_advice({ErrorCode::context_too_long, first_refusal_.value().error.message},
                      model_.profile)};
}

void Attempt::succeeded(Message& reply) {
  // Later calls go without it.
  if (stage_ == Stage::no_constraint) model_.lessons->note_refusal(constraint_);
  stamp_reasoning(reply, model_.profile.wire, call_.history, extras());
  // A 500 may have had another cause.
  if (first_refusal_ && first_refusal_->status != 500)
    stamp_refused_files(reply, model_.profile.wire, dropped_files_);
}

}  // namespace tine::llm
