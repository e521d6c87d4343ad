package api

func (s *server) routes() {
	s.statusRoutes()
	s.instanceRoutes()
	s.searchRoutes()
	s.modelRoutes()
	s.failureRoutes()
	s.archiveRoutes()
	s.forgetRoutes()
	s.pageRoutes()
	s.metricsRoutes()
	s.stowRoutes()
}
