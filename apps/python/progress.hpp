#pragma once

#include "apps/schema/writer.hpp"

namespace tine::python {

inline Json shape(const Progress& progress) {
  return {{"kind", boost::describe::enum_to_string(progress.kind, "notice")},
          {"agent", progress.agent},
          {"text", progress.text},
          {"fork", schema::write(progress.fork)},
          {"arguments", *progress.arguments}};
}

}  // namespace tine::python
