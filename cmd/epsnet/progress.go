package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"
)

// progress is one line on stderr that is rewritten as work goes on. It is silent unless stderr is a terminal.
// Under --progress each change is a line of its own, wherever stderr leads. Its methods are safe from many goroutines.
type progress struct {
	mu       sync.Mutex
	terminal io.Writer // nil if there is none, or once stopped
	asLines  bool
	stage    string
	last     string // the line that was printed last, if asLines
	shown    int    // the length of the line on the screen
}

// startProgress starts the line. Call stop before printing anything else.
func startProgress(cmd *cobra.Command) *progress {
	p := &progress{stage: "working", asLines: cmd.Flag("progress").Value.String() == "true"}
	file, ok := cmd.ErrOrStderr().(*os.File)
	if !ok || !p.asLines && !isTerminal(file) {
		return p
	}
	p.terminal = file
	go func(start time.Time) {
		for range time.Tick(200 * time.Millisecond) {
			if !p.draw(time.Since(start)) {
				return
			}
		}
	}(time.Now())
	return p
}

func isTerminal(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func (p *progress) draw(elapsed time.Duration) (running bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	line := fmt.Sprintf("%.64s (%.0f s)", shortened(printable(p.stage)), elapsed.Seconds())
	switch {
	case p.terminal == nil:
		return false
	case !p.asLines:
		fmt.Fprintf(p.terminal, "\r%-*s", p.shown, line)
		p.shown = len(line)
	case line != p.last:
		fmt.Fprintln(p.terminal, "epsnet: progress:", line)
		p.last = line
	}
	return true
}

func (p *progress) show(stage string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stage = stage
}

// stop clears the line. It may be called twice.
func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.terminal != nil && p.shown > 0 {
		fmt.Fprintf(p.terminal, "\r%*s\r", p.shown, "")
	}
	p.terminal = nil
}
