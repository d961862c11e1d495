// The Go version of bench/gc/service_main.c, which describes the loads and the output.
package main

import (
	"bufio"
	"fmt"
	"os"
	"runtime"
	"time"
)

const (
	nodeBytes      = 64
	listNodes      = 16
	requestObjects = 32
	requestPeriod  = 20 * time.Microsecond
	leastStall     = 50 * time.Microsecond
	arraySharing   = 1024
)

type node struct {
	next, attachment *node
	slot             int
	payload          [4]int
}

// Makes each temporary escape to the heap.
var published *node

func newTable(slots int, array bool) []*node {
	table := make([]*node, slots)
	for slot := range table {
		if !array {
			for range listNodes {
				table[slot] = &node{next: table[slot], slot: slot}
			}
		} else if slot%arraySharing == 0 {
			table[slot] = &node{slot: slot}
		} else {
			table[slot] = table[slot-1]
		}
	}
	return table
}

func (n *node) isIntact(slot int, array bool) bool {
	if array {
		return n.slot == slot || n.slot == slot-slot%arraySharing
	}
	if n.attachment != nil && n.attachment.slot != slot {
		return false
	}
	length := 0
	for ; n != nil && n.slot == slot; n = n.next {
		length++
	}
	return length == listNodes
}

func randomBelow(state *uint64, bound int) int {
	*state = *state*6364136223846793005 + 1442695040888963407
	return int((*state >> 32) * uint64(bound) >> 32)
}

func countCollections() uint32 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.NumGC
}

type report struct {
	requests    int
	collections uint32
	stalls      [][2]time.Duration
}

func serve(table []*node, state *uint64, seconds int, load string) report {
	duration := time.Duration(seconds) * time.Second
	array, writes := load == "array", load == "writes"
	paced := array || load == "paced"
	stalls := make([][2]time.Duration, 0, duration/leastStall+1)
	collections := countCollections()
	requests := 0
	for start, last := time.Now(), time.Duration(0); last < duration; {
		if !paced || time.Duration(requests)*requestPeriod <= last {
			for i := 1; !writes && i < requestObjects; i++ {
				published = &node{slot: -1}
			}
			if slot := randomBelow(state, len(table)); array {
				table[slot] = &node{slot: slot}
			} else {
				table[slot].attachment = &node{slot: slot}
			}
			requests++
		}
		now := time.Since(start)
		if now-last >= leastStall {
			stalls = append(stalls, [2]time.Duration{last, now})
		}
		last = now
	}
	return report{requests, countCollections() - collections, stalls}
}

func service(mib, seconds int, load string, warmUpSeconds int) {
	array := load == "array"
	slots := mib << 20 / (listNodes * nodeBytes)
	if array {
		slots = mib << 20 / 8
	}
	table := newTable(slots, array)
	state := uint64(1)
	serve(table, &state, warmUpSeconds, load)
	seen := serve(table, &state, seconds, load)

	intact := 0
	for slot, head := range table {
		if head.isIntact(slot, array) {
			intact++
		}
	}
	out := bufio.NewWriter(os.Stdout)
	defer out.Flush()
	fmt.Fprintln(out, intact, seen.requests, seen.collections)
	for _, stall := range seen.stalls {
		fmt.Fprintln(out, stall[0].Microseconds(), stall[1].Microseconds())
	}
}
