#include "bench/load/tool_watch.hpp"

#include <mutex>
#include <utility>

#include "protocols/errors.hpp"

namespace tine::load {

struct ToolWatch::Book {
  /// Gives what to call when the tool has ended.
  static auto begin(const std::shared_ptr<Book>& book, const std::string& tool) {
    return
        [book, tool, began = std::chrono::steady_clock::now()](const std::optional<Error>& error) {
          const auto time = std::chrono::steady_clock::now() - began;
          const std::scoped_lock lock(book->mutex);
          ToolTally& tally = book->tallies[tool];
          tally.time.add(time);
          if (error) tally.failures.add(in_one_line(*error));
        };
  }

  std::mutex mutex;
  ToolTallies tallies;
};

ToolWatch::ToolWatch() : book_(std::make_shared<Book>()) {}

Application ToolWatch::watched(Application application) const {
  for (Tool& tool : application.tools) {
    if (tool.run) {
      tool.run = [book = book_, name = tool.name, run = tool.run](const Json& arguments,
                                                                  const ToolContext& context) {
        const auto end = Book::begin(book, name);
        try {
          Json result = run(arguments, context);
          end(std::nullopt);
          return result;
        } catch (...) {
          end(to_error(std::current_exception(), ErrorCode::tool_failed));
          throw;
        }
      };
    } else if (tool.run_async) {
      tool.run_async = [book = book_, name = tool.name, run = tool.run_async](
                           const Json& arguments, const ToolContext& context,
                           const ToolReply& reply) {
        const auto end = Book::begin(book, name);
        const auto on_result = [end, reply](Json result) {
          end(std::nullopt);
          reply.send(std::move(result));
        };
        const auto on_error = [end, reply](Error error) {
          end(error);
          reply.fail(std::move(error));
        };
        // Held here, so that what the tool throws is its error, and not the dropped reply.
        const ToolReply timed(on_result, on_error);
        try {
          run(arguments, context, timed);
        } catch (...) {
          timed.fail(to_error(std::current_exception(), ErrorCode::tool_failed));
        }
      };
    }
  }
  return application;
}

ToolTallies ToolWatch::take() const {
  const std::scoped_lock lock(book_->mutex);
  return std::exchange(book_->tallies, {});
}

}  // namespace tine::load
