#pragma once

#include <libpq-fe.h>

namespace tine::postgres {

/// The functions of libpq that Tine calls. Linking it would load twenty libraries at every start,
/// a quarter of the start-up time, for a store that most programs never open.
class Libpq {
  static void* find(const char* name);

 public:
// NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming): the names are libpq's.
#define TINE_FIND(name) decltype(&::name) name = reinterpret_cast<decltype(&::name)>(find(#name))
  TINE_FIND(PQclear);
  TINE_FIND(PQconnectdbParams);
  TINE_FIND(PQconninfoFree);
  TINE_FIND(PQconninfoParse);
  TINE_FIND(PQconsumeInput);
  TINE_FIND(PQdb);
  TINE_FIND(PQenterPipelineMode);
  TINE_FIND(PQerrorMessage);
  TINE_FIND(PQexitPipelineMode);
  TINE_FIND(PQfinish);
  TINE_FIND(PQftype);
  TINE_FIND(PQgetisnull);
  TINE_FIND(PQgetlength);
  TINE_FIND(PQgetResult);
  TINE_FIND(PQgetvalue);
  TINE_FIND(PQisBusy);
  TINE_FIND(PQnfields);
  TINE_FIND(PQntuples);
  TINE_FIND(PQpipelineSync);
  TINE_FIND(PQresultErrorField);
  TINE_FIND(PQresultStatus);
  TINE_FIND(PQsendPrepare);
  TINE_FIND(PQsendQuery);
  TINE_FIND(PQsendQueryParams);
  TINE_FIND(PQsendQueryPrepared);
  TINE_FIND(PQsetNoticeProcessor);
  TINE_FIND(PQsocket);
  TINE_FIND(PQstatus);

#undef TINE_FIND
  // NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)
};

/// Loads libpq on the first call. Throws `storage` if that fails.
const Libpq& libpq();

}  // namespace tine::postgres
