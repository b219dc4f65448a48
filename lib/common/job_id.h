#ifndef IOLENS_COMMON_JOB_ID_H
#define IOLENS_COMMON_JOB_ID_H

/* The server's name in a PBS job id such as 77.srv or 77[3].srv.example.org. NULL for anything
 * else, such as the number 77.5 and the Slurm steps 77.0 and 77.batch. */
const char *find_pbs_server(const char *id);

#endif
