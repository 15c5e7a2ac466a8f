package driver

import (
	"context"
	"errors"
	"time"
)

// overtime is how long the last proof may run past a deadline. The command waits a little longer than this for a result.
const overtime = 8 * time.Second

// Overtime returns a context for the proof that turns a search's best network into a result. It is cancelled when ctx is,
// but it outlasts ctx's deadline by a few seconds, so that a search which used all its time is not thrown away.
func Overtime(ctx context.Context) (context.Context, context.CancelFunc) {
	extended, cancel := context.WithCancel(context.WithoutCancel(ctx))
	passOn := func() {
		if errors.Is(ctx.Err(), context.Canceled) {
			cancel()
		}
	}
	passOn()
	detach := context.AfterFunc(ctx, passOn)
	expire := cancel
	if deadline, ok := ctx.Deadline(); ok {
		extended, expire = context.WithDeadline(extended, deadline.Add(overtime))
	}
	return extended, func() {
		detach()
		expire()
		cancel()
	}
}
