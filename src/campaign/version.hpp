// The build's identity, which cmake/version.cmake defines.
#pragma once

namespace infodim {

extern const char* const program_version;
extern const char* const program_commit;

}  // namespace infodim
