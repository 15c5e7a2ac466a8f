package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/check/domain"
)

// The exit statuses.
const (
	exitDone        = 0
	exitRefuted     = 1 // also a tolerance that is not met
	exitBadInput    = 2
	exitUndecided   = 3
	exitInterrupted = 130
)

// exitStatus ends a command that has already printed its result.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// failure is an error with an exit status of its own.
type failure struct {
	error
	status exitStatus
}

func statusOf(err error) int {
	_, unmet := errors.AsType[*driver.Unmet](err)
	_, unsettled := errors.AsType[*domain.Unsettled](err)
	switch own, hasStatus := errors.AsType[failure](err); {
	case hasStatus:
		return int(own.status)
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	case unmet || errors.Is(err, epsnet.ErrUnmet):
		return exitRefuted
	case unsettled || errors.Is(err, epsnet.ErrUndecided) || errors.Is(err, context.DeadlineExceeded):
		return exitUndecided
	}
	return exitBadInput
}

// messageOf returns an error's text as the command words it. The exit status tells what kind it is, so the library's prefix is dropped.
func messageOf(err error) string {
	message := err.Error()
	for _, kind := range []error{epsnet.ErrUnmet, epsnet.ErrUndecided} {
		if errors.Is(err, kind) {
			message = strings.TrimPrefix(message, kind.Error()+": ")
		}
	}
	return withFlags(message)
}

// optionName matches a field of the Go API's options, as the library's messages name one.
var optionName = regexp.MustCompile(`\b(?:Options|VerifyOptions|ExportOptions|Model)\.([A-Z][a-z]+)([A-Z][a-z]+)?\b`)

// withFlags names each option in a message by its flag: Options.MaxDepth is --max-depth.
func withFlags(message string) string {
	return optionName.ReplaceAllStringFunc(message, func(name string) string {
		return strings.ToLower(strings.TrimSuffix(optionName.ReplaceAllString(name, "--$1-$2"), "-"))
	})
}
