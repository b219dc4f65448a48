#!/bin/bash
# From a year of logs to a report: sbatch year.sbatch /logs/2026 results
#SBATCH --job-name=iolens
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=16
#SBATCH --mem=0
#SBATCH --time=1:00:00
set -euo pipefail

srun --kill-on-bad-exit --cpus-per-task="$SLURM_CPUS_PER_TASK" \
    iolens-mpi run characterize "$1" -o "$2"
