package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"github.com/epsnet/epsnet"
)

func init() {
	register("coq", "time coqc on the theorems of the README's network and of the published formulas; further arguments pick rows", runCoq)
}

// What the benchmark requires, in CPU-seconds.
const (
	mostReadmeSeconds, mostTheoremSeconds = 60, 300
	leastShareChecked                     = 0.9
)

const readmeRow = "README"

func runCoq() (err error) {
	rows := []corpusRow{{name: readmeRow, formula: "sin(x)*exp(-y^2)", box: "x=-pi:pi,y=-2:2", eps: 1e-4}}
	for _, cells := range readTSV(sharedPath("data", "corpus.tsv")) {
		rows = append(rows, corpusRow{name: cells[0], formula: cells[1], box: cells[2], eps: must(strconv.ParseFloat(cells[3], 64))})
	}
	rows = slices.DeleteFunc(rows, func(r corpusRow) bool { return !isPicked("", r.name) })
	t := table{"formula | neurons | file, kB | coqc, CPU-s"}
	var times []float64
	published := 0
	for k, pending := range startTheorems(must(exec.LookPath("coqc")), rows) {
		run := <-pending
		t.row(rows[k].name, countCell(run.neurons), countCell(run.kilobytes), cmp.Or(run.failure, fmt.Sprintf("%.0f", run.seconds)))
		if rows[k].name == readmeRow {
			if run.failure != "" || run.seconds > mostReadmeSeconds {
				err = errors.New("the README's network is not checked in time")
			}
			continue
		}
		if published++; run.failure == "" {
			times = append(times, run.seconds)
		}
	}
	if slices.Sort(times); len(times) > 0 {
		fmt.Printf("\nChecked in time: %d of %d published formulas. CPU-s: median %.0f, most %.0f.\n",
			len(times), published, times[len(times)/2], slices.Max(times))
	}
	if float64(len(times)) < leastShareChecked*float64(published) {
		err = errors.Join(err, errors.New("too few of the published formulas are checked in time"))
	}
	return err
}

// startTheorems checks the rows in order, one on each core.
func startTheorems(coqc string, rows []corpusRow) []chan theoremRun {
	results, queue := make([]chan theoremRun, len(rows)), make(chan int, len(rows))
	for k := range rows {
		results[k] = make(chan theoremRun, 1)
		queue <- k
	}
	close(queue)
	for range runtime.GOMAXPROCS(0) {
		go func() {
			for k := range queue {
				results[k] <- checkInCoq(coqc, rows[k], filepath.Join(scratch, fmt.Sprintf("net%d.v", k)))
			}
		}()
	}
	return results
}

type theoremRun struct {
	neurons, kilobytes int
	seconds            float64
	failure            string // empty if Coq accepted the file in time
}

// checkInCoq compiles a row to a whole file, with its library, and has coqc check that.
func checkInCoq(coqc string, r corpusRow, path string) (run theoremRun) {
	m, err := epsnet.Compile(context.Background(), r.formula, r.box, epsnet.Options{Eps: r.eps, Method: "structural"})
	if err != nil {
		return theoremRun{failure: "no network"}
	}
	run.neurons = m.Network.Size().Neurons
	if m.Save(path) != nil {
		run.failure = "declined"
		return run
	}
	run.kilobytes = int(must(os.Stat(path)).Size() / 1000)
	limited := exec.Command("sh", "-c", fmt.Sprintf(`ulimit -t %d; exec "$0" "$1"`, mostTheoremSeconds), coqc, path)
	switch err := limited.Run(); {
	case err == nil:
		run.seconds = (limited.ProcessState.UserTime() + limited.ProcessState.SystemTime()).Seconds()
	case limited.ProcessState.Exited():
		run.failure = "rejected"
	default:
		run.failure = "too slow"
	}
	return run
}
