#pragma once

#include "tine/documents.hpp"
#include "tine/tool.hpp"

namespace tine::tools {

/// The passages that pass the floor, best first, as many whole ones as fit `search_tokens` and
/// `max_bytes`.
Json retrieve(const Documents& documents, const std::string& query, std::size_t max_bytes);

Tool document_search(Documents documents);

}  // namespace tine::tools
