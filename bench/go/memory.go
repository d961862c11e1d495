// The allocation workloads.
package main

import (
	"strings"
	"time"
)

type tree struct {
	left, right *tree
}

func build(depth int) *tree {
	if depth == 0 {
		return &tree{}
	}
	return &tree{build(depth - 1), build(depth - 1)}
}

func (t *tree) count() int {
	if t == nil {
		return 0
	}
	return 1 + t.left.count() + t.right.count()
}

func trees(depth int) int {
	keep := build(depth)
	depths := []int{4, 8, 12, 16}
	finish := make(chan int)
	for _, d := range depths {
		go func() {
			nodes := 0
			for range 1 << (depth - d + 4) {
				nodes += build(d).count()
			}
			finish <- nodes
		}()
	}
	nodes := sum(finish, len(depths))
	return nodes + keep.count()
}

type message struct {
	number int
	body   string
}

// Returns the longest gap between two turns, in microseconds.
func window(slots int) int {
	const turn = 100
	messages := make([]*message, slots)
	var worst time.Duration
	last := time.Now()
	for first := 0; first < 5*slots; first += turn {
		half := strings.Repeat("x", 512)
		for number := first; number < first+turn; number++ {
			messages[number%slots] = &message{number, half + half}
		}
		now := time.Now()
		worst = max(worst, now.Sub(last))
		last = now
	}
	return int(worst.Microseconds())
}
