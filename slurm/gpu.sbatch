#!/bin/bash
## A campaign on GPUs. `infodim submit` fills this in, but it also works as it is:
##   sbatch slurm/gpu.sbatch EXPERIMENT.yaml -o STORE.h5 --device cuda
## Ask for one task more than there are GPUs: rank 0 is the master, and takes none.
#SBATCH --job-name=infodim
#SBATCH --nodes=1
#SBATCH --gpus-per-node=4
#SBATCH --ntasks=5
#SBATCH --ntasks-per-node=5
#SBATCH --cpus-per-task=2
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
