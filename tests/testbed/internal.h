/* What the files of the testbed share. */
#pragma once

#include "testbed/testbed.h"

/* entropy.c */
void bed_seed_entropy(uint64_t seed);

/* network.c */
/* A lone server has that of the first. */
ls_address bed_machine_address(size_t number);
ls_socket *bed_open_machine_socket(testbed *bed, bed_machine *machine);
/* The server's, if `client` is NULL. */
ls_socket *bed_open_socket(testbed *bed, bed_client *client);
/* Moves the packets that are due to their ends. */
void bed_deliver(testbed *bed);
uint64_t bed_next_packet_us(const testbed *bed);
void bed_free_network(testbed *bed);

/* reliable.c */
ls_reliable *bed_reliable(const testbed *bed, uint32_t capacity);

/* ends.c */
/* Opens the server's link, for one life. */
ls_transport bed_server_transport(testbed *bed);
void bed_server_receive(testbed *bed);
/* Gives when the link is next due. */
uint64_t bed_server_flush(testbed *bed);
void bed_forget_connections(testbed *bed);
void bed_start_client(bed_client *client);
void bed_update_client(bed_client *client);
uint64_t bed_client_link_due_us(const bed_client *client);

/* old_link.c: as in link.h. */
typedef struct bed_old_link bed_old_link;
bed_old_link *bed_old_link_open(bed_client *client, ls_socket *socket, ls_reliable *reliable);
void bed_old_link_close(bed_old_link *link);
ls_transport bed_old_link_transport(bed_old_link *link);
void bed_old_link_receive(bed_old_link *link, uint64_t now_us, const ls_transport_events *events);
uint64_t bed_old_link_due_us(const bed_old_link *link);

/* runner.c */
ls_runner *bed_open_runner(void *context, ls_room *room, bool alone);
/* Wakes the rooms whose answers are due, and gives when to call it next. */
uint64_t bed_run_workers(testbed *bed);

/* server.c */
void bed_witness(testbed *bed, const char *id, uint32_t life, const ls_frame *frame);
