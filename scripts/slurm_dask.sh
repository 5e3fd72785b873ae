#!/usr/bin/env bash
# A sweep on a Dask cluster inside one Slurm job. THIS EXAMPLE HAS NOT BEEN RUN ON A REAL SLURM CLUSTER.
#
# Usage, with hyperwords and its [cluster] extra on the path, and DIR on a file system that the nodes share:
#   hyperwords testsets    # where the network can be reached
#   sbatch scripts/slurm_dask.sh levy2015 CORPUS DIR [flags of sweep]
#
# Whoever can reach a Dask port can run code as you. Use this only on a private network.
#SBATCH --job-name=hyperwords
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=16
#SBATCH --mem=32G
#SBATCH --time=24:00:00
set -euo pipefail

port=8786
address=tcp://$(hostname):$port
trap 'kill $(jobs -p)' EXIT
no_pages=(--no-dashboard --dashboard-address 127.0.0.1:0)  # Without the address, Dask still serves HTTP to all.
dask scheduler --host "$(hostname)" --port "$port" "${no_pages[@]}" &

# A step uses all of a node's cores, so each worker runs one at a time. --memory, not Dask, sizes its buffers.
srun --cpus-per-task "$SLURM_CPUS_PER_TASK" dask worker "$address" --nthreads 1 --memory-limit 0 "${no_pages[@]}" &

status=0
hyperwords sweep --scheduler "$address" --cpu "$SLURM_CPUS_PER_TASK" --drop "$@" || status=$?
hyperwords report "$3"  # It says which configurations failed, if any did.
exit "$status"
