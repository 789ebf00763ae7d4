#pragma once

#include "actors/simulation/dice.hpp"
#include "actors/simulation/simulation.hpp"

namespace tine::simulation {

/// Plays two users who pay invoices: they submit, repeat, decide, cancel and are erased. Each step
/// has a real runtime of its own on one storage in memory, and at a write that the dice choose the
/// disk fills, the process dies or the user is erased. Throws at the first broken rule.
void run_lives(Dice dice, Tally& tally);

}  // namespace tine::simulation
