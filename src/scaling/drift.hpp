// How far corrections to scaling may have moved a fit that leaves them out.
#pragma once

#include "scaling/master.hpp"

namespace infodim::scaling {

/// The root-mean-square shift of each parameter, over the corrections that the points allow. A correction fades as
/// L^-omega. It lifts and magnifies the master curve, and shifts and stretches x. A stretch can hardly be told from a
/// change of nu, nor a shift from one of Tc, so all four are taken to be of one unknown magnitude, which those that
/// can be seen reveal. The result is large where the sizes visibly disagree, and where they are too alike to show it.
Parameters drift_of(const Curves& points, const MasterCurve& master, const Bounds& bounds);

}  // namespace infodim::scaling
