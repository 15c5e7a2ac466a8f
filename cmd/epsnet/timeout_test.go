package main

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestLateWorkIsAbandonedOnlyAfterTheGrace(t *testing.T) {
	for late, want := range map[time.Duration]error{grace / 2: nil, 2 * grace: context.DeadlineExceeded} {
		synctest.Test(t, func(t *testing.T) {
			finished, err := within(t.Context(), timeout(time.Minute), func(ctx context.Context) (bool, error) {
				<-ctx.Done()
				time.Sleep(late)
				return true, nil
			})
			if !errors.Is(err, want) || finished != (want == nil) {
				t.Errorf("%v late: got %v, %v", late, finished, err)
			}
			time.Sleep(late)
		})
	}
}

func TestAStepIsAbandonedAtTheDeadline(t *testing.T) {
	for takes, want := range map[time.Duration]error{time.Second: nil, time.Hour: context.DeadlineExceeded} {
		synctest.Test(t, func(t *testing.T) {
			start, cancelled := time.Now(), make(chan bool, 1)
			_, err := before(t.Context(), deadline{end: start.Add(5 * time.Second)}, "it", func(ctx context.Context) (bool, error) {
				time.Sleep(takes)
				cancelled <- errors.Is(ctx.Err(), context.Canceled)
				return true, nil
			})
			if took := time.Since(start); !errors.Is(err, want) || took > 5*time.Second+handOver || <-cancelled != (want != nil) {
				t.Errorf("a step of %v: got %v after %v", takes, err, took)
			}
		})
	}
}
