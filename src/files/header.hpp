// What the user says of a first row that could be either a header or data.
#pragma once

namespace infodim {

enum class Header { automatic, yes, no };

}  // namespace infodim
