package algebra_test

import (
	"context"
	"testing"

	"example.com/akin/features/internal/algebra"
	"example.com/akin/internal/cores"
)

func TestEachPieceOfWorkWaitsForACoreAndItsPartsDoNot(t *testing.T) {
	onlyCore := make(chan struct{}, 1)
	acquired := 0
	acquire := func() func() {
		onlyCore <- struct{}{}
		acquired++
		return func() { <-onlyCore }
	}
	al := algebra.New(cores.WithLimit(t.Context(), cores.Limit{Workers: 2, Acquire: acquire}))
	al.Each(5, func(ctx context.Context, _ int) error {
		return algebra.Parallel(ctx, 3, func(int) error { return nil })
	})
	if al.Err != nil || acquired != 5 {
		t.Errorf("the core was acquired %d times; %v", acquired, al.Err)
	}
}
