#include "campaign/messages.hpp"

#include <nlohmann/json.hpp>

template <>
struct nlohmann::adl_serializer<infodim::Value> {
  static void to_json(json& to, const infodim::Value& value) {
    std::visit([&](const auto& held) { to = held; }, value);
  }
  static void from_json(const json& from, infodim::Value& value) {
    value = from.is_string() ? infodim::Value(from.get<std::string>()) : infodim::Value(from.get<double>());
  }
};

namespace infodim {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, values, series)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(EndedRow, row, status, record)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkerProfile, host, device, gpu_uuid, threads)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Report, profile, ended, wants_work, leaving, stop, heartbeat, fault)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, row, id, task, crashes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Order, kind, jobs, heartbeat)

// CBOR carries doubles bit for bit, NaN included.
Bytes encode(const Report& report) { return nlohmann::json::to_cbor(report); }
Bytes encode(const Order& order) { return nlohmann::json::to_cbor(order); }
Report decode_report(const Bytes& bytes) { return nlohmann::json::from_cbor(bytes); }
Order decode_order(const Bytes& bytes) { return nlohmann::json::from_cbor(bytes); }

}  // namespace infodim
