package dimse

// state is a state of the upper layer (PS3.8 tables 9-1 to 9-5).
type state int

const (
	sta1  state = iota // idle
	sta2               // connection open, awaiting A-ASSOCIATE-RQ
	sta3               // awaiting the local A-ASSOCIATE response
	sta4               // awaiting the connection
	sta5               // awaiting A-ASSOCIATE-AC or -RJ
	sta6               // established
	sta7               // awaiting A-RELEASE-RP
	sta8               // awaiting the local A-RELEASE response
	sta9               // release collision, requestor: awaiting the local response
	sta10              // release collision, acceptor: awaiting A-RELEASE-RP
	sta11              // release collision, requestor: awaiting A-RELEASE-RP
	sta12              // release collision, acceptor: awaiting the local response
	sta13              // awaiting the close of the connection
)

// event is a row of PS3.8 table 9-10.
type event int

const (
	evt1  event = iota // local A-ASSOCIATE request
	evt2               // connection confirmed
	evt3               // A-ASSOCIATE-AC received
	evt4               // A-ASSOCIATE-RJ received
	evt5               // connection indicated
	evt6               // A-ASSOCIATE-RQ received
	evt7               // local A-ASSOCIATE response: accept
	evt8               // local A-ASSOCIATE response: reject
	evt9               // local P-DATA request
	evt10              // P-DATA-TF received
	evt11              // local A-RELEASE request
	evt12              // A-RELEASE-RQ received
	evt13              // A-RELEASE-RP received
	evt14              // local A-RELEASE response
	evt15              // local A-ABORT request
	evt16              // A-ABORT received
	evt17              // connection closed
	evt18              // ARTIM timer expired
	evt19              // unrecognised or invalid PDU received
)

// action is an entry of PS3.8 tables 9-6 to 9-9.
type action int

const (
	__ action = iota // the event cannot happen in the state
	ae1
	ae2
	ae3
	ae4
	ae5
	ae6
	ae7
	ae8
	dt1
	dt2
	ar1
	ar2
	ar3
	ar4
	ar5
	ar6
	ar7
	ar8
	ar9
	ar10
	aa1
	aa2
	aa3
	aa4
	aa5
	aa6
	aa7
	aa8
)

// transitions is PS3.8 table 9-10. Its columns are Sta1 to Sta13.
var transitions = [...][sta13 + 1]action{
	evt1:  {ae1, __, __, __, __, __, __, __, __, __, __, __, __},
	evt2:  {__, __, __, ae2, __, __, __, __, __, __, __, __, __},
	evt3:  {__, aa1, aa8, __, ae3, aa8, aa8, aa8, aa8, aa8, aa8, aa8, aa6},
	evt4:  {__, aa1, aa8, __, ae4, aa8, aa8, aa8, aa8, aa8, aa8, aa8, aa6},
	evt5:  {ae5, __, __, __, __, __, __, __, __, __, __, __, __},
	evt6:  {__, ae6, aa8, __, aa8, aa8, aa8, aa8, aa8, aa8, aa8, aa8, aa7},
	evt7:  {__, __, ae7, __, __, __, __, __, __, __, __, __, __},
	evt8:  {__, __, ae8, __, __, __, __, __, __, __, __, __, __},
	evt9:  {__, __, __, __, __, dt1, __, ar7, __, __, __, __, __},
	evt10: {__, aa1, aa8, __, aa8, dt2, ar6, aa8, aa8, aa8, aa8, aa8, aa6},
	evt11: {__, __, __, __, __, ar1, __, __, __, __, __, __, __},
	evt12: {__, aa1, aa8, __, aa8, ar2, ar8, aa8, aa8, aa8, aa8, aa8, aa6},
	evt13: {__, aa1, aa8, __, aa8, aa8, ar3, aa8, aa8, ar10, ar3, aa8, aa6},
	evt14: {__, __, __, __, __, __, __, ar4, ar9, __, __, ar4, __},
	evt15: {__, __, aa1, aa2, aa1, aa1, aa1, aa1, aa1, aa1, aa1, aa1, __},
	evt16: {__, aa2, aa3, __, aa3, aa3, aa3, aa3, aa3, aa3, aa3, aa3, aa2},
	evt17: {__, aa5, aa4, aa4, aa4, aa4, aa4, aa4, aa4, aa4, aa4, aa4, ar5},
	evt18: {__, aa2, __, __, __, __, __, __, __, __, __, __, aa2},
	evt19: {__, aa1, aa8, __, aa8, aa8, aa8, aa8, aa8, aa8, aa8, aa8, aa7},
}

// effects tells which PDU each action sends, if any, and the next state. Entering
// Sta1 closes the connection, and the ARTIM timer runs in Sta2 and Sta13.
var effects = [...]struct {
	sends byte
	next  state
}{
	ae1: {0, sta4},
	ae2: {pduAssociateRQ, sta5},
	ae3: {0, sta6},
	ae4: {0, sta1},
	ae5: {0, sta2},
	ae6: {0, sta3}, // the upper layer's own rejections also go through Sta3 and AE-8, as the server's do
	ae7: {pduAssociateAC, sta6},
	ae8: {pduAssociateRJ, sta13},

	dt1: {pduData, sta6},
	dt2: {0, sta6},

	ar1:  {pduReleaseRQ, sta7},
	ar2:  {0, sta8},
	ar3:  {0, sta1},
	ar4:  {pduReleaseRP, sta13},
	ar5:  {0, sta1},
	ar6:  {0, sta7},
	ar7:  {pduData, sta8},
	ar8:  {0, sta9}, // Sta10 on an acceptor, but a Server never asks for a release
	ar9:  {pduReleaseRP, sta11},
	ar10: {0, sta12},

	aa1: {pduAbort, sta13},
	aa2: {0, sta1},
	aa3: {0, sta1},
	aa4: {0, sta1},
	aa5: {0, sta1},
	aa6: {0, sta13},
	aa7: {pduAbort, sta13},
	aa8: {pduAbort, sta13},
}

// arrivals gives the event of each type of PDU.
var arrivals = map[byte]event{
	pduAssociateRQ: evt6,
	pduAssociateAC: evt3,
	pduAssociateRJ: evt4,
	pduData:        evt10,
	pduReleaseRQ:   evt12,
	pduReleaseRP:   evt13,
	pduAbort:       evt16,
}
