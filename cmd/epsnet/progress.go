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
// Its methods are safe from many goroutines.
type progress struct {
	mu       sync.Mutex
	terminal io.Writer // nil if there is none, or once stopped
	stage    string
	shown    int // the length of the line on the screen
}

// startProgress starts the line. Call stop before printing anything else.
func startProgress(cmd *cobra.Command) *progress {
	p := &progress{stage: "working"}
	file, ok := cmd.ErrOrStderr().(*os.File)
	if !ok || !isTerminal(file) {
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
	if p.terminal != nil {
		line := fmt.Sprintf("%.64s (%.0f s)", printable(p.stage), elapsed.Seconds())
		fmt.Fprintf(p.terminal, "\r%-*s", p.shown, line)
		p.shown = len(line)
	}
	return p.terminal != nil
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
