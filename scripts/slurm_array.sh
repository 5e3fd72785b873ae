#!/usr/bin/env bash
# A sweep as a Slurm job array, with no Dask. THIS EXAMPLE HAS NOT BEEN RUN ON A REAL SLURM CLUSTER.
#
# Usage, with hyperwords on the path, and DIR on a file system that the nodes share:
#   hyperwords testsets    # where the network can be reached
#   job=$(sbatch --parsable scripts/slurm_array.sh levy2015 CORPUS DIR [flags of sweep])
#   sbatch --dependency=afterany:$job --wrap 'hyperwords report DIR'
#
# levy2015 has 12 sets of pairs, so more than 12 jobs gain nothing. Submit it again to finish what is left.
#SBATCH --job-name=hyperwords
#SBATCH --array=1-12
#SBATCH --cpus-per-task=16
#SBATCH --mem=32G
#SBATCH --time=24:00:00
set -euo pipefail

exec hyperwords sweep --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_MAX" --cpu "$SLURM_CPUS_PER_TASK" --drop "$@"
