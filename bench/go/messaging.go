// The messaging workloads: a goroutine for each actor and a channel for each mailbox.
package main

import (
	"sync/atomic"
	"time"
)

func ring(hops int) int {
	const nodes = 503
	finish := make(chan int)
	var inboxes [nodes]chan int
	for i := range inboxes {
		inboxes[i] = make(chan int, 1)
	}
	for i := range inboxes {
		go func(inbox, successor chan int) {
			for left := range inbox {
				if left == 0 {
					finish <- i + 1
				} else {
					successor <- left - 1
				}
			}
		}(inboxes[i], inboxes[(i+1)%nodes])
	}
	inboxes[0] <- hops
	return <-finish
}

// A request carries the channel for its answer, or nil if it wants none.
type request struct {
	amount int
	reply  chan int
}

func sum(results chan int, count int) int {
	total := 0
	for range count {
		total += <-results
	}
	return total
}

func calls(count int) int {
	const clients = 8
	finish := make(chan int)
	for range clients {
		server := make(chan request, 1)
		go func() {
			total := 0
			for r := range server {
				total += r.amount
				r.reply <- total
			}
		}()
		go func() {
			reply := make(chan int, 1)
			last := 0
			for i := range count {
				server <- request{i, reply}
				last = <-reply
			}
			finish <- last
		}()
	}
	return sum(finish, clients)
}

func fanin(rounds int) int {
	const producers, burst = 64, 100
	// Room for all that can be in flight: as with a mailbox, a send never waits.
	consumer := make(chan request, producers*(burst+1))
	for range producers {
		go func() {
			drained := make(chan int, 1)
			for range rounds {
				for i := range burst {
					consumer <- request{amount: i}
				}
				consumer <- request{reply: drained}
				<-drained
			}
		}()
	}
	seen, total := 0, 0
	for seen < producers*rounds*burst {
		if r := <-consumer; r.reply != nil {
			r.reply <- seen
		} else {
			seen++
			total += r.amount
		}
	}
	return total
}

func grow(report chan int, first, leaves int) {
	if leaves == 1 {
		report <- first
		return
	}
	collect := make(chan int, 10)
	step := leaves / 10
	for i := range 10 {
		go grow(collect, first+i*step, step)
	}
	report <- sum(collect, 10)
}

func spawn(leaves int) int {
	finish := make(chan int)
	go grow(finish, 0, leaves)
	return <-finish
}

func timers(count int) int {
	finish := make(chan int)
	var fired atomic.Int64
	fire := func() {
		if fired.Add(1) == int64(count) {
			finish <- count
		}
	}
	for i := range count {
		time.AfterFunc(time.Duration(i*7919%2000)*100*time.Microsecond, fire)
	}
	return <-finish
}
