package store

import (
	"context"
	"database/sql"
	"sync"
)

// maxPrepared bounds the memory of the prepared statements. Filters can be combined into more than that.
const maxPrepared = 500

// preparedStatements keeps SQLite from parsing and planning the same statements again for every image, which would cost
// more than running them. PostgreSQL's driver does that by itself. It is safe for concurrent use.
type preparedStatements struct {
	db *sql.DB

	mu     sync.Mutex
	byText map[string]*sql.Stmt
}

// get returns a prepared statement, or nil if it is not worth keeping or cannot be prepared.
func (p *preparedStatements) get(ctx context.Context, text string, args []any) *sql.Stmt {
	// A statement without arguments has its values written out, and is seldom run twice.
	if len(args) == 0 {
		return nil
	}
	p.mu.Lock()
	statement, known := p.byText[text]
	full := len(p.byText) >= maxPrepared
	p.mu.Unlock()
	if known || full {
		return statement
	}

	statement, err := p.db.PrepareContext(ctx, text)
	if err != nil {
		// Running it unprepared gives the same error to the caller.
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.byText[text] = statement
	return statement
}

// preparing runs statements on a pool or in a transaction, through their prepared form where there is one.
type preparing struct {
	querier
	statements *preparedStatements
}

func (p preparing) statement(ctx context.Context, text string, args []any) *sql.Stmt {
	statement := p.statements.get(ctx, text, args)
	if tx, inTransaction := p.querier.(*sql.Tx); inTransaction && statement != nil {
		return tx.StmtContext(ctx, statement)
	}
	return statement
}

func (p preparing) ExecContext(ctx context.Context, text string, args ...any) (sql.Result, error) {
	if statement := p.statement(ctx, text, args); statement != nil {
		return statement.ExecContext(ctx, args...)
	}
	return p.querier.ExecContext(ctx, text, args...)
}

func (p preparing) QueryContext(ctx context.Context, text string, args ...any) (*sql.Rows, error) {
	if statement := p.statement(ctx, text, args); statement != nil {
		return statement.QueryContext(ctx, args...)
	}
	return p.querier.QueryContext(ctx, text, args...)
}
