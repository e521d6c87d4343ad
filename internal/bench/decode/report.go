package main

import (
	"fmt"
	"image"
	"io"
	"slices"
	"strings"
	"time"
)

func report(w io.Writer, size image.Point, results []result) {
	fmt.Fprintf(w, "### %d×%d\n\n", size.Y, size.X)
	heading(w, "syntax", "file, MB", "Akin, working image", "Akin, full", "peers: whole (net)", "target", "× whole", "× net", "allocated, MB (bound)")
	for _, r := range results {
		whole, net, peers := forever, forever, []string{}
		for _, p := range r.peerTimes {
			whole, net = min(whole, p.whole), min(net, p.net)
			peers = append(peers, fmt.Sprintf("%s %s (%s)", p.name, milliseconds(p.whole), milliseconds(p.net)))
		}
		target := ""
		if r.target > 0 {
			target = fmt.Sprint(r.target)
		}
		row(w, r.name, megabytes(r.fileSize), milliseconds(r.working), milliseconds(r.full), strings.Join(peers, ", "),
			target, ratio(whole, r.working, r.target), ratio(net, r.working, r.target),
			fmt.Sprintf("%s (%s)", megabytes(int64(r.allocated)), megabytes(3*r.rawSize+r.fileSize)))
	}
	fmt.Fprintln(w)
	if slices.ContainsFunc(results, func(r result) bool { return r.dropped > 0 && r.reducedTimes != nil }) {
		reportLikeForLike(w, results)
	}
}

// reportLikeForLike sets aside the gain that comes from decoding less than the peer.
func reportLikeForLike(w io.Writer, results []result) {
	heading(w, "like for like", "peer", "Akin, full", "peer, full, net", "×", "Akin, working image", "peer, reduced, net", "×")
	for _, r := range results {
		for _, reduced := range r.reducedTimes {
			full := r.peerTimes[slices.IndexFunc(r.peerTimes, func(p peerTime) bool { return p.name == reduced.name })]
			row(w, fmt.Sprintf("%s, reduced to 1/%d", r.name, 1<<r.dropped), full.name,
				milliseconds(r.full), milliseconds(full.net), ratio(full.net, r.full, 1),
				milliseconds(r.working), milliseconds(reduced.net), ratio(reduced.net, r.working, 1))
		}
	}
	fmt.Fprintln(w)
}

func heading(w io.Writer, names ...string) {
	row(w, names...)
	row(w, slices.Repeat([]string{"---"}, len(names))...)
}

func row(w io.Writer, cells ...string) { fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | ")) }

func ratio(peer, akin time.Duration, target float64) string {
	if peer == forever {
		return ""
	}
	times := float64(peer) / float64(akin)
	if times < target {
		return fmt.Sprintf("%.2f **missed**", times)
	}
	return fmt.Sprintf("%.1f", times)
}

func milliseconds(d time.Duration) string {
	if d < 10*time.Millisecond {
		return fmt.Sprintf("%.1f", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.0f", d.Seconds()*1000)
}

func megabytes(n int64) string { return fmt.Sprintf("%.1f", float64(n)/1e6) }
