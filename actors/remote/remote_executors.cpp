#include "actors/remote/remote_executors.hpp"

#include "actors/remote/identity.hpp"

namespace tine::remote {
namespace {

constexpr std::chrono::milliseconds load_report_period{100};

}  // namespace

void RemoteExecutors::receive(const std::shared_ptr<Line>& line, const Batch& batch) {
  Lane& lane = lanes_[{line, batch.lane}];
  if (!lane.channel) lane.channel = std::make_shared<Channel>(services_.loop, line, batch.lane);
  try {
    for (const std::string& text : batch.notes) take(lane, parse_note(text));
  } catch (const std::exception&) {
    line->hang_up();
  }
}

void RemoteExecutors::close(const std::shared_ptr<Line>& line) {
  std::erase_if(lanes_, [&](const auto& entry) { return entry.first.first == line; });
  if (!lanes_.empty()) return report_load_soon();
  report_timer_.reset();
  is_report_due_ = false;
}

void RemoteExecutors::take(Lane& lane, const Json& note) {
  const auto kind = static_cast<Say>(note.at(0).get<int>());
  const std::uint64_t number = note.at(1);
  if (kind == Say::place) {
    // One side's data has changed since it joined. Joining anew says how.
    if (note.at(2).at("data") != data_version(services_.application))
      return lane.channel->line().hang_up();
    lane.executors[number] =
        std::make_unique<RemoteExecutor>(services_, lane.channel, number, note.at(2));
    return report_load_soon();
  }
  const auto executor = lane.executors.find(number);
  if (executor == lane.executors.end()) return;
  if (kind != Say::drop) return executor->second->hear(kind, note.at(2));
  lane.executors.erase(executor);
  report_load_soon();
}

void RemoteExecutors::report_load_soon() {
  if (std::exchange(is_report_due_, true)) return;
  report_timer_ = services_.loop.after(load_report_period, [this] {
    is_report_due_ = false;
    std::size_t total = 0;
    for (const auto& [key, lane] : lanes_) total += lane.executors.size();
    for (auto& [key, lane] : lanes_) {
      const std::size_t others = total - lane.executors.size();
      if (std::exchange(lane.reported_others, others) != others)
        lane.channel->send(Say::load, 0, std::to_string(others));
    }
  });
}

}  // namespace tine::remote
