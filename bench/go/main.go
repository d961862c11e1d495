// Go versions of the Acton workloads, with the same arguments and output.
package main

import (
	"fmt"
	"os"
	"strconv"
)

var workloads = map[string]func(int) int{
	"ring":   ring,
	"calls":  calls,
	"fanin":  fanin,
	"spawn":  spawn,
	"timers": timers,
	"trees":  trees,
	"window": window,
}

func usage() {
	fmt.Fprintln(os.Stderr, "usage: peers WORKLOAD SIZE | peers service MIB SECONDS LOAD [WARM_UP]")
	os.Exit(2)
}

func number(word string) int {
	value, err := strconv.Atoi(word)
	if err != nil {
		usage()
	}
	return value
}

func main() {
	switch args := os.Args[1:]; {
	case len(args) == 2 && workloads[args[0]] != nil:
		fmt.Println(workloads[args[0]](number(args[1])))
	case len(args) == 4 && args[0] == "service":
		service(number(args[1]), number(args[2]), args[3], 0)
	case len(args) == 5 && args[0] == "service":
		service(number(args[1]), number(args[2]), args[3], number(args[4]))
	default:
		usage()
	}
}
