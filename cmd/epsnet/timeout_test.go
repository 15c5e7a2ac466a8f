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
