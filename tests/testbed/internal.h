/* What the files of the testbed share. */
#pragma once

#include "testbed/testbed.h"

/* entropy.c */
void bed_seed_entropy(uint64_t seed);

/* network.c */
ls_transport bed_server_transport(testbed *bed);
ls_client_session_host bed_client_host(bed_client *client);
/* Moves the packets that are due to their ends. */
void bed_deliver(testbed *bed);
uint64_t bed_next_packet_us(const testbed *bed);
void bed_server_receive(testbed *bed);
void bed_client_receive(bed_client *client);
/* The life of the server that the client last reached. */
uint32_t bed_life_reached(const bed_client *client);
void bed_forget_connections(testbed *bed);
void bed_free_network(testbed *bed);

/* server.c */
void bed_witness(testbed *bed, const char *id, uint32_t life, const ls_frame *frame);
