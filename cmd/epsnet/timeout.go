package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"
)

// timeout is the value of a --timeout flag. Zero means none.
type timeout time.Duration

// addTimeout adds the flag to a command that searches or proves, and so might never end.
func addTimeout(cmd *cobra.Command) *timeout { return timeoutFlag(cmd, timeout(time.Minute)) }

// addOptionalTimeout adds the flag to a command whose work is finite. It has no limit unless the user sets one.
func addOptionalTimeout(cmd *cobra.Command) *timeout { return timeoutFlag(cmd, 0) }

func timeoutFlag(cmd *cobra.Command, t timeout) *timeout {
	cmd.Flags().Var(&t, "timeout", "stop after this long, as in 90s or 5m; 0 for no limit")
	return &t
}

func (t *timeout) Set(text string) error {
	if seconds, err := strconv.ParseFloat(text, 64); err == nil {
		text = strconv.FormatFloat(seconds, 'f', -1, 64) + "s" // a duration has no exponent
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return errors.New("give a time such as 90s or 5m")
	}
	*t = timeout(d)
	return nil
}

func (t *timeout) String() string { return fmt.Sprintf("%gs", time.Duration(*t).Seconds()) }

func (t *timeout) Type() string { return "duration" }

// returned is what some work gave back.
type returned[T any] struct {
	value T
	err   error
}

// inBackground starts work that nobody need wait for.
func inBackground[T any](ctx context.Context, work func(context.Context) (T, error)) <-chan returned[T] {
	done := make(chan returned[T], 1)
	go func() {
		value, err := work(ctx)
		done <- returned[T]{value, err}
	}()
	return done
}

// grace is how long work may take to hand over its best result once its time is up.
const grace = 10 * time.Second

// within runs work under a timeout. One step on a huge problem can outlast the grace, and the work is then abandoned.
func within[T any](ctx context.Context, limit timeout, work func(context.Context) (T, error)) (T, error) {
	if limit == 0 {
		return work(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(limit))
	defer cancel()
	var nothing T
	done := inBackground(ctx, work)
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
	}
	select {
	case r := <-done:
		return r.value, r.err
	case <-time.After(grace):
		return nothing, ctx.Err()
	}
}

// deadline is the end of a whole command. It is set only if the user gives --timeout: the default limits a proof alone.
type deadline struct {
	limit timeout
	end   time.Time // zero for none
}

// start starts the clock.
func (t timeout) start(cmd *cobra.Command) deadline {
	if t == 0 || !cmd.Flags().Changed("timeout") {
		return deadline{limit: t}
	}
	return deadline{t, time.Now().Add(time.Duration(t))}
}

// forProof returns the limit for a proof that starts now, and that must leave some time for the steps after it.
func (d deadline) forProof(spare time.Duration) *timeout {
	if d.end.IsZero() {
		return &d.limit
	}
	return new(timeout(max((time.Until(d.end) - spare).Round(time.Millisecond), time.Nanosecond))) // 0 would be no limit
}

const (
	// leastStep is the time that a step gets however late it starts, so that a small file is still written.
	leastStep = 300 * time.Millisecond
	// handOver is how long work that has just written its files gets to say so.
	handOver = 50 * time.Millisecond
)

// before runs a step that has no partial result, and abandons it at the deadline. Its context is then cancelled,
// so that it writes no file later. The error names the step, as in "the fit".
func before[T any](ctx context.Context, d deadline, step string, work func(context.Context) (T, error)) (T, error) {
	if d.end.IsZero() {
		return work(ctx)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var nothing T
	done := inBackground(ctx, work)
	select {
	case r := <-done:
		return r.value, r.err
	case <-time.After(max(time.Until(d.end), leastStep)):
	}
	writing.Lock() // a write that has begun may finish
	cancel()
	writing.Unlock()
	select {
	case late := <-done:
		if late.err == nil {
			return late.value, nil
		}
	case <-time.After(handOver):
	}
	return nothing, lateError{step, d.limit}
}

// lateError says that a step was abandoned.
type lateError struct {
	step  string
	limit timeout
}

func (e lateError) Error() string {
	return fmt.Sprintf("%s did not finish within %v, and nothing was written; raise --timeout", e.step, &e.limit)
}

func (lateError) Unwrap() error { return context.DeadlineExceeded }
