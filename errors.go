package epsnet

import (
	"errors"
	"fmt"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/formula"
)

// Errors to test for with [errors.Is]. Any other error from [Compile] or [Verify] is bad input, or the context's.
var (
	// ErrUnmet is returned when no network was found that meets the options. [UnmetError] says more.
	ErrUnmet = errors.New("not met")
	// ErrUndecided is returned when it cannot be settled whether the formula is defined on the box. [DomainError] says more.
	ErrUndecided = errors.New("undecided")
)

// UnmetError is the error for which [errors.Is] finds [ErrUnmet].
type UnmetError struct {
	// Reason says why no network meets the options, and what to change.
	Reason string
	// Nearest is the network that came nearest, or nil. Its certificate states the bounds that it does meet, and it can be saved.
	Nearest *Model
}

func (e *UnmetError) Error() string { return ErrUnmet.Error() + ": " + e.Reason }

// Unwrap returns [ErrUnmet].
func (e *UnmetError) Unwrap() error { return ErrUnmet }

// SyntaxError is a fault in the text of a formula, a box or a condition.
type SyntaxError struct {
	// In is "formula", "box" or "condition".
	In string
	// Line and Column count characters from 1.
	Line, Column int

	message string
}

func (e *SyntaxError) Error() string { return e.message }

// DomainError says that a formula is not shown to be defined on its domain, that it jumps by more than the tolerance covers,
// or that the domain is empty.
type DomainError struct {
	// Term is the part of the formula that is at fault, with its place in the text.
	Term string
	// Undecided says that the term may be defined after all. The error is then also [ErrUndecided].
	Undecided bool

	message string
}

func (e *DomainError) Error() string { return e.message }

// Is reports whether the target is [ErrUndecided], and the error is.
func (e *DomainError) Is(target error) bool { return e.Undecided && target == ErrUndecided }

// classify turns the other packages' errors into those above.
func classify(err error) error {
	if unmet, ok := errors.AsType[*driver.Unmet](err); ok {
		public := &UnmetError{Reason: unmet.Reason}
		if unmet.Nearest != nil {
			public.Nearest = publishResult(unmet.Nearest)
		}
		return public
	}
	if syntax, ok := errors.AsType[*formula.Error](err); ok {
		return &SyntaxError{syntax.In, syntax.Line, syntax.Column, err.Error()}
	}
	if violation, ok := errors.AsType[*domain.Violation](err); ok {
		return &DomainError{violation.Term, false, err.Error()}
	}
	if unsettled, ok := errors.AsType[*domain.Unsettled](err); ok {
		return &DomainError{unsettled.Term, true, fmt.Sprint(ErrUndecided, ": ", err)}
	}
	return err
}
