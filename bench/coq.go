package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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

func runCoq() (err error) {
	rows := []corpusRow{{name: "README", formula: "sin(x)*exp(-y^2)", box: "x=-pi:pi,y=-2:2", eps: 1e-4}}
	for _, cells := range readTSV(sharedPath("data", "corpus.tsv")) {
		rows = append(rows, corpusRow{name: cells[0], formula: cells[1], box: cells[2], eps: must(strconv.ParseFloat(cells[3], 64))})
	}
	t := table{"formula | neurons | file, kB | coqc, CPU-s"}
	var times []float64
	tried := 0
	for k, r := range rows {
		if !isPicked("", r.name) {
			continue
		}
		found, failure := checkInCoq(r)
		outcome := fmt.Sprintf("%.0f", found.seconds)
		if failure != nil {
			outcome = failure.Error()
		}
		t.row(r.name, countCell(found.neurons), countCell(found.kilobytes), outcome)
		switch {
		case k == 0 && (failure != nil || found.seconds > mostReadmeSeconds):
			err = errors.New("the README's network is not checked in time")
		case k > 0 && failure == nil && found.seconds <= mostTheoremSeconds:
			times = append(times, found.seconds)
		}
		tried += min(k, 1)
	}
	if slices.Sort(times); len(times) > 0 {
		fmt.Printf("\nChecked in time: %d of %d published formulas. CPU-s: median %.0f, most %.0f.\n",
			len(times), tried, times[len(times)/2], slices.Max(times))
	}
	if float64(len(times)) < leastShareChecked*float64(tried) {
		err = errors.Join(err, errors.New("too few of the published formulas are checked in time"))
	}
	return err
}

type theoremRun struct {
	neurons, kilobytes int
	seconds            float64
}

// checkInCoq compiles a row to a whole file and has coqc check it. Its errors are short enough for a table.
func checkInCoq(r corpusRow) (run theoremRun, err error) {
	m, err := epsnet.Compile(context.Background(), r.formula, r.box, epsnet.Options{Eps: r.eps, Method: "structural"})
	if err != nil {
		return run, errors.New("no network")
	}
	run.neurons = m.Network.Size().Neurons
	path := filepath.Join(scratch, "net.v")
	if m.Save(path) != nil {
		return run, errors.New("declined")
	}
	run.kilobytes = int(must(os.Stat(path)).Size() / 1000)
	coqc := exec.Command("sh", "-c", fmt.Sprintf(`ulimit -t %d; exec "$0" "$1"`, mostTheoremSeconds), must(exec.LookPath("coqc")), path)
	err = coqc.Run()
	run.seconds = (coqc.ProcessState.UserTime() + coqc.ProcessState.SystemTime()).Seconds()
	switch {
	case err == nil:
		return run, nil
	case coqc.ProcessState.Exited():
		return run, errors.New("rejected")
	}
	return run, errors.New("too slow")
}
