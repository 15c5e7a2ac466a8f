package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"text/tabwriter"
	"time"

	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/proof"
)

func init() {
	register("verify", "bracket the errors of trained networks by branch and bound", benchVerify)
}

func benchVerify() error {
	trained, err := os.MkdirTemp("", "epsnet-verify")
	if err != nil {
		return err
	}
	defer os.RemoveAll(trained)
	if out, err := exec.Command(python(), filepath.Join("bench", "peers", "train_for_verify.py"), trained).CombinedOutput(); err != nil {
		return fmt.Errorf("training the networks: %w\n%s", err, out)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintf(table, "network\tsampled\tattained\tbound\trun bound\tboxes\tCPU-s\tspeed-up on %d cores\n", runtime.GOMAXPROCS(0))
	for _, folder := range []string{sharedPath("data", "nets"), trained} {
		if err := bracketFolder(table, folder); err != nil {
			return err
		}
	}
	return nil
}

// bracketFolder brackets each network of a folder's index.tsv, whose columns are file, formula, box and sampled error.
func bracketFolder(table *tabwriter.Writer, folder string) error {
	index, err := os.Open(filepath.Join(folder, "index.tsv"))
	if err != nil {
		return err
	}
	defer index.Close()
	reader := csv.NewReader(index)
	reader.Comma, reader.FieldsPerRecord = '\t', 4
	rows, err := reader.ReadAll()
	if err != nil {
		return err
	}
	for _, row := range rows[min(1, len(rows)):] {
		if err := bracketNetwork(table, filepath.Join(folder, row[0]), row[1], row[2], row[3]); err != nil {
			return fmt.Errorf("%s: %w", row[0], err)
		}
	}
	return nil
}

func bracketNetwork(table *tabwriter.Writer, path, text, box, sampledText string) error {
	m, err := format.Load(path)
	if err != nil {
		return err
	}
	problem, err := formula.Parse(text, box)
	if err != nil {
		return err
	}
	sampled, err := strconv.ParseFloat(sampledText, 64)
	if err != nil {
		return err
	}
	var result proof.Result
	timed := func(cores int) (cpu, wall float64) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		startCPU, start := cpuSeconds(), time.Now()
		result, err = proof.Check(ctx, proof.Subject{Problem: problem, Network: m.Network, Slack: m.Slack}, proof.Goal{})
		return cpuSeconds() - startCPU, time.Since(start).Seconds()
	}
	cpu, alone := timed(1)
	_, together := timed(runtime.GOMAXPROCS(0))
	if err != nil {
		return err
	}
	var attained, bound, runBound float64
	for _, out := range result.Outputs {
		attained, bound, runBound = max(attained, out.Attained), max(bound, out.Bound()), max(runBound, out.RunBound())
	}
	fmt.Fprintf(table, "%s\t%.3e\t%.3e\t%.3e\t%.3e\t%d\t%.3f\t%.2f\n", filepath.Base(path), sampled, attained, bound, runBound, result.Boxes, cpu, alone/together)
	// The sampled figure has five digits and was computed with rounding, which the run bound covers.
	if result.Verdict != proof.Proved || bound > 1.1*attained || runBound < sampled*(1-1e-4) {
		return fmt.Errorf("the error is not bracketed: %v %s", result.Verdict, result.Reason)
	}
	return nil
}
