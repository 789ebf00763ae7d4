#pragma once

#include "llm/endpoint.hpp"

namespace tine::llm {

/// What the next attempt of a call sends. Servers refuse in words of their own, so the cause of a
/// refusal is found by leaving things out, one after the other:
///
///     the constraint ─▶ earlier reasoning ─▶ earlier files ─▶ all but the last request
///
/// The last is only a probe. If that is taken, the conversation is too long. A 500 may have passed
/// by then, so after one the whole request gets a last try.
class Attempt {
 public:
  Attempt(const ModelCall& call, const Prefix& prefix, Endpoint::Model& model);

  /// All that follows the prefix.
  std::string body() const;

  /// False if that is no refusal of the request, or nothing is left to leave out.
  bool leave_more_out(const Failure& failure);
  /// What it last left out, for the log.
  std::string_view change() const;

  bool is_probe() const { return stage_ == Stage::probe; }
  /// After a probe that was taken. False if the conversation is too long.
  bool try_whole_again();
  /// To report in place of `last`: the first refusal, which is about the request as it was meant.
  Failure cause(Failure last) const;
  Failure overflow() const;

  void succeeded(Message& reply);

 private:
  enum class Stage { whole, no_constraint, no_reasoning, no_files, probe, last_try };

  bool enter(Stage stage);
  bool drop_files();
  Extras extras() const;
  const Message& last_request() const;

  const ModelCall& call_;
  Endpoint::Model& model_;
  std::string constraint_;
  std::optional<FileData> taken_files_;  ///< Set if the model is known not to take some.
  std::optional<FileData> fewer_files_;
  std::vector<std::string> dropped_files_;
  int file_steps_ = 0;
  Stage stage_ = Stage::whole;
  bool drops_reasoning_ = false;
  std::optional<Failure> first_refusal_;
};

}  // namespace tine::llm
