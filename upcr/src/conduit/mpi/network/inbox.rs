//! Serving other ranks: the records of each packet that arrives are carried out on this rank's segment.

use super::super::library::Buffer;
use super::super::region::Region;
use super::super::{solitude, update};
use super::requests::{Purpose, Requests};
use super::wire::{self, Envelope, HEADER_WORDS, Header, PACKET_WORDS};
use super::{Network, alike};
use crate::message::{self, Delivery};
use crate::transfer::copy_pieces;
use crate::{Thread, failure};

/// Gets of up to this size are copied out at once, so that a racing write cannot tear a scalar.
const LARGEST_SCALAR: u64 = 16;

#[derive(Clone, Copy)]
struct Get {
    from: u32,
    reply_tag: i32,
    region: Region,
}

pub struct Inbox {
    /// The packet being served, and the one that MPI may be filling.
    packet: Vec<u64>,
    next_packet: Vec<u64>,
    /// Gets that wait for the barrier of that number.
    promised: Vec<(u64, Get)>,
    /// The last barrier for which a get has waited.
    pub last_promise: Option<u64>,
    reply: Vec<u8>,
}

impl Inbox {
    pub fn new(requests: &mut Requests) -> Inbox {
        let (packet, next_packet) = (vec![0; PACKET_WORDS], vec![0; PACKET_WORDS]);
        let mut inbox =
            Inbox { packet, next_packet, promised: Vec::new(), last_promise: None, reply: Vec::new() };
        inbox.take_packet(requests);
        inbox
    }

    /// Takes the packet that has arrived, and listens for the next.
    pub fn take_packet(&mut self, requests: &mut Requests) {
        std::mem::swap(&mut self.packet, &mut self.next_packet);
        let room = Buffer::dense(self.next_packet.as_mut_ptr().cast(), 8 * PACKET_WORDS as u64);
        // SAFETY: `next_packet` is left alone until the receive has completed.
        unsafe { requests.receive(None, wire::PACKET_TAG, room, Purpose::Inbox) };
    }

    pub fn header(&self) -> Header {
        bytemuck::cast_slice(&self.packet[..HEADER_WORDS])[0]
    }

    pub fn serve_packet(&mut self, network: &Network) {
        let header = self.header();
        let delivery = Delivery { home: Thread::current().segment(), from: header.from };
        let is_alone = solitude::holds(self);
        let mut records = &self.packet[HEADER_WORDS..header.words as usize];
        let mut asked = false;
        while let [first, rest @ ..] = {
            records = update::apply_leading(records, delivery.home, header.from, is_alone);
            records
        } {
            let (kind, operand) = (*first as u8, (*first >> 8) as i32);
            let reply_tag = operand;
            let region = || bytemuck::cast_slice::<u64, Region>(&rest[..4])[0];
            let words = match kind {
                wire::PUT => {
                    let Region { start, width, stride, count } = region();
                    let (to, from) = (delivery.home.at(start), rest[4..].as_ptr().cast());
                    // SAFETY: the sender checked that the region is in the segment, and packed its pieces.
                    unsafe { copy_pieces(to, stride, from, width, width, count) };
                    4 + wire::words_for(width * count)
                }
                wire::BULK_PUT => {
                    let to = Buffer::dense(delivery.home.at(region().start), region().width);
                    let purpose = Purpose::Landing { from: header.from, reply_tag };
                    // SAFETY: the sender checked that the region is in the segment.
                    unsafe {
                        network.outbox().requests.receive(Some(header.from), reply_tag + 1, to, purpose)
                    };
                    4
                }
                wire::GET => {
                    Get { from: header.from, reply_tag, region: region() }.serve(network);
                    4
                }
                wire::PROMISE => {
                    self.promised.push((rest[4], Get { from: header.from, reply_tag, region: region() }));
                    self.last_promise = Some(rest[4]);
                    5
                }
                wire::MESSAGE => {
                    serve_message(bytemuck::cast(*first), rest, delivery, &mut self.reply, network)
                }
                wire::ALIKE => alike::apply(rest, operand as usize, delivery.home, header.from, is_alone),
                wire::ACKNOWLEDGE => {
                    asked = true;
                    0
                }
                wire::ENDING => {
                    failure::hear_of_ending(operand);
                    0
                }
                _ => unreachable!("a record of kind {kind}"),
            };
            records = &rest[words..];
        }
        network.outbox().note_handled(header, asked);
    }

    /// Serves the gets whose barrier has completed.
    pub fn keep_promises(&mut self, network: &Network) {
        for (_, get) in self.promised.extract_if(.., |&mut (number, _)| network.has_passed(number)) {
            get.serve(network);
        }
    }
}

/// Returns the length of the message in words.
fn serve_message(
    envelope: Envelope,
    body: &[u64],
    delivery: Delivery,
    reply: &mut Vec<u8>,
    network: &Network,
) -> usize {
    reply.clear();
    message::dispatch(
        envelope.handler,
        delivery,
        &bytemuck::cast_slice(body)[..envelope.size as usize],
        reply,
    );
    if envelope.reply_tag != 0 {
        // SAFETY: `reply` is that long.
        unsafe {
            send_copy(network, delivery.from, envelope.reply_tag.into(), reply.as_ptr(), reply.len() as u64)
        };
    }
    wire::words_for(envelope.size.into())
}

impl Get {
    fn serve(self, network: &Network) {
        let Get { from: to, reply_tag, region } = self;
        let at = Thread::current().segment().at(region.start);
        // SAFETY: the sender checked that the region is in the segment, which lasts as long as the job.
        unsafe {
            if region.is_dense() && region.width <= LARGEST_SCALAR {
                send_copy(network, to, reply_tag, at, region.width);
            } else {
                network.outbox().requests.send(
                    to,
                    reply_tag,
                    Buffer::holding(region, at, region.stride),
                    Purpose::Served,
                );
            }
        }
    }
}

/// # Safety
/// `from` is readable for `size` bytes.
unsafe fn send_copy(network: &Network, to: u32, tag: i32, from: *const u8, size: u64) {
    let requests = &mut network.outbox().requests;
    let mut buffer = requests.buffer();
    buffer.resize(wire::words_for(size), 0);
    // SAFETY: the caller's promise, and the buffer has just been given room.
    unsafe { copy_pieces(buffer.as_mut_ptr().cast(), 0, from, 0, size, 1) };
    requests.send_buffer(to, tag, buffer, size as usize);
}
