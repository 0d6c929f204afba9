#pragma once

#include "common/api/audit.hpp"

// The bodies of POST /v1/environments/NAME/evidence, and the index that a bundle's signature
// covers. Plain values, safe on any thread.
namespace canary::api {

struct EvidenceRequest {
  RawJson after;  // the `next` of the part before; null for the first
  CANARY_FIELDS(after)
};

struct EvidenceFile {
  std::string path;
  std::string bytes;  // in base64
  CANARY_FIELDS(path, bytes)
};

// The last part has `index`, and every other has `next`. Both are DSSE envelopes.
struct EvidencePart {
  std::vector<EvidenceFile> files;
  RawJson next;
  RawJson index;
  CANARY_FIELDS(files, next, index)
};

struct VerdictCounts {
  std::int64_t fail = 0;
  std::int64_t unresolved = 0;
  std::int64_t open = 0;
  std::int64_t partial = 0;

  void fields(JsonFields& json) {
    json("FAIL", fail);
    json("UNRESOLVED", unresolved);
    json("OPEN", open);
    json("PARTIAL", partial);
  }
};

struct DecidedRun {
  std::string run;
  std::string verdict;
  int revision = 0;
  CANARY_FIELDS(run, verdict, revision)
};

// The runs that got a verdict during the export: their number, and the first hundred.
struct DecidedMeanwhile {
  std::int64_t count = 0;
  std::vector<DecidedRun> runs;
  CANARY_FIELDS(count, runs)
};

struct ListDigest {
  std::string path;
  std::string sha256;
  CANARY_FIELDS(path, sha256)
};

// The payload of a bundle's index.json. Times are in RFC 3339.
struct BundleIndex {
  int version = 0;
  std::string environment;
  std::string since;
  std::string until;
  std::string began_at;
  std::string exported_at;
  std::int64_t runs = 0;
  VerdictCounts verdicts;
  std::int64_t attestations = 0;
  std::int64_t policies = 0;
  std::int64_t incidents = 0;
  std::vector<std::string> never_tested;
  std::int64_t unsettled = 0;
  DecidedMeanwhile decided_meanwhile;
  std::optional<Checkpoint> checkpoint;
  std::vector<ListDigest> lists;
  CANARY_FIELDS(version, environment, since, until, began_at, exported_at, runs, verdicts,
                attestations, policies, incidents, never_tested, unsettled, decided_meanwhile,
                checkpoint, lists)
};

}  // namespace canary::api
