#!/bin/bash
## A campaign on CPUs. `infodim submit` fills this in, but it also works as it is:
##   sbatch slurm/cpu.sbatch EXPERIMENT.yaml -o STORE.h5
## Ask for one task more than there are workers: rank 0 is the master.
#SBATCH --job-name=infodim
#SBATCH --nodes=1
#SBATCH --ntasks=9
#SBATCH --ntasks-per-node=9
#SBATCH --cpus-per-task=1
#SBATCH --distribution=cyclic
#SBATCH --time=04:00:00
#SBATCH --signal=B:USR1@60
#SBATCH --requeue
#SBATCH --output=%x-%j.log
#SBATCH --open-mode=append

set -e
## Load your site's modules here.
launcher=${INFODIM_LAUNCHER:-srun}
infodim=${INFODIM:-infodim}

# With exec, Slurm's warning signal reaches the launcher, which hands it to the ranks.
if [[ $launcher == mpirun ]]; then
  exec mpirun -n "$SLURM_NTASKS" --map-by node --bind-to none "$infodim" run "$@" --requeue
fi
unset SLURM_NTASKS_PER_NODE  # It is a limit for the job, but srun would warn that it is not met.
exec srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit \
  "$infodim" run "$@" --requeue
