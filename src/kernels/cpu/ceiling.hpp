// What this core offers: its instruction set, and loops that run at its ceilings.
#pragma once

#include "kernels/cpu/matrix.hpp"

namespace infodim::kernels::cpu {

/// The one that the kernels use here, by Highway's name for it.
const char* instruction_set();

/// Confines the kernels to the one that every CPU of this family has.
void use_baseline_instructions();

/// Runs multiply-adds alone, in registers, and returns their number, counting each lane.
double multiply_add_loop(long repeats);

/// Reads and writes every entry once.
void rewrite(Matrix& matrix);

}  // namespace infodim::kernels::cpu
