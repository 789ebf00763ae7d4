#include "actors/remote/crew.hpp"

#include "actors/remote/placement.hpp"

namespace tine::remote {
namespace {

constexpr std::chrono::seconds rest_after_failure{5};

}  // namespace

void Crew::add(Key key, Station station) {
  stations_[key] = std::make_shared<Station>(std::move(station));
}

void Crew::remove_worker(std::uint64_t worker) {
  std::vector<std::shared_ptr<Station>> gone;
  std::erase_if(stations_, [&](const auto& entry) {
    if (entry.first.first == worker) gone.push_back(entry.second);
    return entry.first.first == worker;
  });
  for (const std::shared_ptr<Station>& station : gone) {
    while (!station->placed.empty()) station->placed.begin()->second->lose_worker();
  }
}

void Crew::receive(Key key, const std::vector<std::string>& notes) try {
  const auto found = stations_.find(key);
  if (found == stations_.end()) return;
  Station& station = *found->second;
  for (const std::string& text : notes) {
    const Json note = parse_note(text);
    const auto kind = static_cast<Say>(note.at(0).get<int>());
    if (kind == Say::load) station.others = note.at(2);
    if (kind == Say::give_up)
      station.rests_until = std::chrono::steady_clock::now() + rest_after_failure;
    // One that was stopped or has moved has another number, so nothing counts twice.
    if (const auto placed = station.placed.find(note.at(1)); placed != station.placed.end())
      placed->second->hear(kind, note.at(2));
  }
} catch (const std::exception&) {
  remove_worker(key.first);  // It does not keep to the protocol.
}

std::shared_ptr<Station> Crew::least_loaded() const {
  std::shared_ptr<Station> best;
  double least = 1;
  for (const auto& [key, station] : stations_) {
    const double load = static_cast<double>(station->others + std::ssize(station->placed)) /
                        static_cast<double>(station->capacity);
    if (load >= least || std::chrono::steady_clock::now() < station->rests_until) continue;
    least = load;
    best = station;
  }
  return best;
}

}  // namespace tine::remote
