# Compares two transcripts. Prints the first difference of each program, and for a few the steps up to it.
function report(second) {
  if (differs) return
  differs = 1
  if (++failures > 20) return
  printf "\n%s, on rank %d\n%s", program, rank, failures <= 3 ? steps : last_step
  printf "  host:   %s\n  second: %s\n", (program, line) in host ? host[program, line] : "    nothing", second
}
function finish() {
  if ((program, ++line) in host) report("    nothing")
}

/^seed/ {
  if (FNR != NR && FNR > 1) finish()
  program = $0
  line = differs = 0
  steps = last_step = ""
  programs[FNR == NR]++
  next
}
FNR == NR { host[program, ++line] = $0; next }
{
  if (!((program, ++line) in host) || host[program, line] != $0) report($0)
  if (/^>/) {
    steps = steps $0 "\n"
    last_step = (/^>  / ? last_step : "") $0 "\n"
  }
}
END {
  finish()
  printf "rank %d: %d of %d programs differ\n", rank, failures, programs[1]
  exit failures > 0 || programs[0] == 0 || programs[0] != programs[1]
}
