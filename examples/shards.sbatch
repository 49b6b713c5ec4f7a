#!/usr/bin/env bash
# Runs a plan as a Slurm job array, one shard a task. From the study's folder:
#
#   gvg plan check PLAN
#   sbatch --wait --array=1-8 shards.sbatch PLAN && gvg report PLAN
#
# The nodes need gvg on PATH, the study's folder, and the variables that hold the keys. With a shared
# GVG_CACHE_DIR they use the checkouts and indexes that `plan check` made. Submitting it again makes
# only what is missing.
#
#SBATCH --job-name=gvg
#SBATCH --cpus-per-task=1
#SBATCH --time=04:00:00
#SBATCH --output=gvg-%A-%a.log
# Two minutes before the time is up, the sessions under way are finished and no others start.
#SBATCH --signal=B:INT@120

exec gvg run "$@" --shard auto
