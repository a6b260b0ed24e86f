// The ranks of a campaign, and the messages between them. MPI's own waits spin at a full core, so these sleep.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <list>
#include <optional>
#include <vector>

namespace infodim {

using Bytes = std::vector<uint8_t>;

struct Message {
  int sender;
  Bytes bytes;
};

/// A failure that one rank has already printed. Every rank exits with this status.
struct AgreedFailure {
  int status;
};

/// This worker among those of its node.
struct Neighbourhood {
  int index = 0, workers = 1;
  int sharing_cores = 1;  ///< Workers that may run on just the same cores, itself included.
};

class World {
 public:
  /// Starts MPI. Throws BadInput if the launcher started several copies that cannot see each other.
  World();
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_master() const { return rank_ == 0; }
  bool is_worker() const { return rank_ > 0 || size_ == 1; }
  int workers() const { return size_ == 1 ? 1 : size_ - 1; }

  /// Never blocks.
  void send(int rank, Bytes bytes);
  std::optional<Message> poll();

  // The rest are collective.

  /// If `step` throws on any rank, the lowest of those prints its message, and all throw AgreedFailure.
  void agree(const std::function<void()>& step) const;
  void barrier() const;
  int from_master(int value) const;
  bool on_all(bool holds) const;
  Neighbourhood neighbourhood() const;
  /// The master gets every rank's, in order, and the others none.
  std::vector<Bytes> gather(const Bytes& own);

  /// Ends every rank, when the others are not listening.
  [[noreturn]] void abort(int status) const;

 private:
  int rank_ = 0, size_ = 1;
  std::list<std::pair<MPI_Request, Bytes>> in_flight_;
};

}  // namespace infodim
