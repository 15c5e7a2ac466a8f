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

func addTimeout(cmd *cobra.Command) *timeout {
	t := timeout(time.Minute)
	cmd.Flags().Var(&t, "timeout", "stop after this long, as in 90s or 5m; 0 for no limit")
	return &t
}

func (t *timeout) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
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

// grace is how long work may take to hand over its best result once its time is up.
const grace = 10 * time.Second

// within runs work under a timeout. One step on a huge problem can outlast the grace, and the work is then abandoned.
func within[T any](ctx context.Context, limit timeout, work func(context.Context) (T, error)) (T, error) {
	if limit == 0 {
		return work(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(limit))
	defer cancel()
	var result, nothing T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work(ctx)
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return result, err
	case <-time.After(grace):
		return nothing, ctx.Err()
	}
}
