# shellcheck shell=bash
# The commands of ./run that measure. It sources this file.

# Runs the cases that match $3 on $2 ranks, into the result file $1.
measure() {
  echo "Measuring $1"
  launch "$2" "$build/bench/typeflat_bench" --benchmark_filter="$3" --benchmark_out="$results/$1.json" >"$results/$1.log" 2>&1 ||
    { tail "$results/$1.log" >&2 && exit 1; }
}

# Builds typeflat-bench and the targets that follow with the MPI whose C++ wrapper is $1.
build_benchmarks() {
  choose_mpi "$1"
  need_clients
  configure -DBUILD_TESTING=OFF -DTYPEFLAT_BENCHMARKS=ON
  cmake --build "$build" --target typeflat_jobs "${@:2}"
}

# Runs typeflat-bench through the launcher $1 on $2 ranks, over each MPI-IO that the MPI has.
measure_jobs() {
  local io components=(default)
  [[ ! $("$mpiexec" --version 2>&1) =~ Open\ ?(MPI|RTE) ]] || components=(ompio ^ompio)
  for io in "${components[@]}"; do
    "$1" "$2" env OMPI_MCA_io="$io" "$PWD/$build/bench/io/jobs/typeflat-bench" --seconds 3600 \
      --json "$PWD/$results/${build##*/}.jobs.${io/^/no-}.json" "${@:3}"
  done
}

# Runs the HDF5 program, if there is one, in the folder $1, without and with the drop-in.
measure_program() {
  local name=${build##*/} program=$PWD/$build/bench/hdf5_program drop_in=$PWD/$build/libtypeflat_pmpi.so
  [[ -x $program ]] || return 0
  echo "Measuring $name.program"
  launch 2 env -C "$1" "$program" "$name/host" >"$results/$name.program.json"
  launch 2 env -C "$1" LD_PRELOAD="$drop_in" "$program" "$name/drop_in" >"$results/$name.preloaded.json"
}

# Sets $results to a new folder. The report merges any number of them.
start_job_results() { mkdir -p build/jobs && results=$(mktemp -d "build/jobs/$(date +%F-%H%M)-XXX"); }

report_jobs() {
  python3 bench/report/job_report.py "$results"
  printf '\nThe results are in %s\n' "$results"
}

run_bench_jobs() {
  local folder=${TMPDIR:-/tmp} results name wrappers=("${MPI_CXX_COMPILER:-}")
  if [[ ${1:--} != -* ]]; then
    folder=$(env -C "$OLDPWD" realpath -e "$1")
    shift
  fi
  need_for_jobs
  if [[ -z ${wrappers[0]} ]]; then
    need libmpich-dev mpich libopenmpi-dev openmpi-bin
    wrappers=(mpicxx.mpich mpicxx.openmpi)
  fi
  if [[ ${1:-} == --help ]]; then
    build_benchmarks "${wrappers[0]}"
    launch 1 "$build/bench/io/jobs/typeflat-bench" --help
    return
  fi
  start_job_results
  for name in "${wrappers[@]}"; do
    build_benchmarks "$name"
    measure_jobs launch "${TYPEFLAT_BENCH_RANKS:-2}" "$folder" "$@"
    (($#)) || measure_program "$folder"
  done
  report_jobs
}

# Runs a program on $1 ranks of a new cluster, in its shared folder.
launch_on_cluster() {
  # shellcheck disable=SC2016 # $TESTBED is set only inside.
  tests/cluster/cluster with sh -c 'timeout 7200 tests/cluster/cluster openmpi "$0" env -C "$TESTBED/fs" "$@"' "$@"
}

run_bench_cluster() {
  tests/cluster/cluster possible || { echo "run: the cluster needs root and FUSE" >&2 && exit 1; }
  local results
  need_for_jobs libopenmpi-dev openmpi-bin
  build_benchmarks mpicxx.openmpi
  start_job_results
  measure_jobs launch_on_cluster "${TYPEFLAT_BENCH_RANKS:-4}" . --label "cluster${RATE:+ at $RATE}${STOCK:+ with stock mounts}" "$@"
  report_jobs
}

run_bench_background() {
  tests/cluster/cluster possible || { echo "run: the cluster needs root and FUSE" >&2 && exit 1; }
  need_for_jobs libopenmpi-dev openmpi-bin
  build_benchmarks mpicxx.openmpi typeflat_background
  local program=$PWD/$build/bench/io/background/typeflat_background
  local romio=(env OMPI_MCA_io=^ompio "$program" .)
  printf '\nOne node, waiting at once\n' && launch 2 "$program" "${TMPDIR:-/tmp}" at_once
  printf '\nThe cluster, waiting at once\n' && launch_on_cluster 4 "${romio[@]}" at_once
  printf '\nThe cluster, many calls\n' && launch_on_cluster 4 "${romio[@]}" merged
  printf '\nThe cluster at 1 Gbit/s, behind a pause\n' && RATE=1gbit launch_on_cluster 4 "${romio[@]}" pause
  printf '\nThe same under MPI_THREAD_MULTIPLE\n' && RATE=1gbit launch_on_cluster 4 "${romio[@]}" pause multiple _at_all
}

run_bench_exchange() {
  local results=build/exchanges name start=(launch 2)
  need_for_jobs
  if [[ ${CLUSTER:-} ]]; then
    tests/cluster/cluster possible || { echo "run: the cluster needs root and FUSE" >&2 && exit 1; }
    need libopenmpi-dev openmpi-bin
    start=(launch_on_cluster 2)
    set -- mpicxx.openmpi
  fi
  rm -rf "$results" && mkdir -p "$results"
  for name in "${@:-${MPI_CXX_COMPILER:-}}"; do
    choose_mpi "$name"
    configure -DBUILD_TESTING=OFF -DTYPEFLAT_BENCHMARKS=ON
    cmake --build "$build" --target typeflat_exchanges
    HYDRA_BINDING=core "${start[@]}" "$PWD/$build/bench/exchange/typeflat_exchanges" "${TYPEFLAT_BENCH_SEED:-1}" \
      "${TYPEFLAT_BENCH_FILTER:-.}" >"$results/${build##*/}.json"
  done
  python3 bench/report/exchange_report.py "$results"/*.json
}

run_simulate() {
  need_compiler libcxxopts-dev nlohmann-json3-dev pkg-config
  choose_mpi "${MPI_CXX_COMPILER:-}"
  configure -DBUILD_TESTING=OFF -DTYPEFLAT_BENCHMARKS=ON
  cmake --build "$build" --target typeflat_scale >&2
  "$build/bench/io/scale/typeflat_scale" "$@"
}

run_bench() {
  need_for_jobs libbenchmark-dev libhdf5-dev python3-matplotlib gfortran fypp
  local results=build/results filter=${TYPEFLAT_BENCH_FILTER:-.} name
  rm -rf "$results" && mkdir -p "$results"
  for name in "${@:-${MPI_CXX_COMPILER:-}}"; do
    build_benchmarks "$name" typeflat_bench
    name=${build##*/}
    # Unbound, so that a second thread has a core; passive, so that it leaves the core alone between calls.
    OMP_WAIT_POLICY=passive OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none \
      measure "$name.copy" 1 "$filter"
    measure "$name.io" "${TYPEFLAT_BENCH_RANKS:-2}" "$filter"
    if [[ $filter == . ]]; then
      measure_program "$build"
      measure_jobs launch "${TYPEFLAT_BENCH_RANKS:-2}" "${TMPDIR:-/tmp}" --filter . --seed "${TYPEFLAT_BENCH_SEED:-1}" >/dev/null
    fi
  done
  if [[ $filter == . && -d build/bridges ]]; then
    echo "Measuring adios2"
    cmake --build build/bridges --target adios2_program
    (cd build/bridges && ./adios2_program) >"$results/adios2.json"
  fi
  # Debian's matplotlib belongs to Debian's Python.
  PATH=/usr/bin:$PATH python3 bench/report/report.py "$results"
  [[ $filter == . ]] || return 0
  run_bench_shapes "$@"
  run_bench_exchange "$@"
  tests/cluster/cluster possible || return 0
  run_bench_cluster --seed "${TYPEFLAT_BENCH_SEED:-1}"
  run_bench_background
}

run_bench_shapes() {
  need_for_jobs
  local results=build/shapes name rivals=(mpi lines loop pieces)
  rm -rf "$results" && mkdir -p "$results"
  for name in "${@:-${MPI_CXX_COMPILER:-}}"; do
    choose_mpi "$name"
    configure -DBUILD_TESTING=OFF -DTYPEFLAT_BENCHMARKS=ON
    cmake --build "$build" --target typeflat_shapes
    echo "Measuring ${build##*/}"
    launch 1 "$build/bench/copy/typeflat_shapes" "${rivals[@]}" >"$results/${build##*/}.tsv"
    rivals=(mpi)
  done
  python3 bench/report/shapes_report.py "$results"/*.tsv
}
