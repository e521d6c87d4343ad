package rig

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// CPUTime returns the processor time that this process has used.
func CPUTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t) // fails only for an unknown clock
	return time.Duration(t.Nano())
}

// Times holds the elapsed and the processor time of each of several runs.
type Times struct{ Wall, CPU []time.Duration }

// Add times one more run. The processor time is that of this process.
func (t *Times) Add(run func()) {
	start := time.Now()
	cpuBefore := CPUTime()
	run()
	t.Wall = append(t.Wall, time.Since(start))
	t.CPU = append(t.CPU, CPUTime()-cpuBefore)
}

// Percentile returns the least of the times that p% of them do not exceed.
func Percentile(times []time.Duration, p float64) time.Duration {
	sorted := slices.Sorted(slices.Values(times))
	rank := int(math.Ceil(p * float64(len(times)) / 100))
	return sorted[max(0, rank-1)]
}

// Median is the 50th [Percentile].
func Median(times []time.Duration) time.Duration { return Percentile(times, 50) }

// Memory returns the resident megabytes of a process, now and at their peak.
func Memory(t testing.TB, pid int) (now, peak int) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	Check(t, err)
	megabytes := func(field string) (kB int) {
		_, value, _ := strings.Cut(string(status), field)
		_, err := fmt.Sscan(value, &kB)
		Check(t, err)
		return kB * 1024 / 1e6
	}
	return megabytes("VmRSS:"), megabytes("VmHWM:")
}

// ProcessTime returns the processor time that another process has used, to a hundredth of a second.
func ProcessTime(t testing.TB, pid int) time.Duration {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	Check(t, err)
	_, afterName, _ := strings.Cut(string(stat), ") ")
	// The times are fields 14 and 15 in proc_pid_stat(5), and the first field after the name is number 3.
	timeFields := strings.Fields(afterName)[14-3 : 16-3]
	var userTicks, systemTicks int64
	_, err = fmt.Sscan(strings.Join(timeFields, " "), &userTicks, &systemTicks)
	Check(t, err)
	const tick = 10 * time.Millisecond
	return time.Duration(userTicks+systemTicks) * tick
}
