#nullable enable
using Lockstep.Netcode.Interop;

namespace Lockstep.Netcode
{
    /// <summary>What a client is doing. The last two are final.</summary>
    public enum ClientState
    {
        /// <summary>Reaching the server for the first time.</summary>
        Connecting = 0,

        /// <summary>Admitted, and waiting to be given a room.</summary>
        Queued = 1,

        /// <summary>Downloading the content, a save or a snapshot.</summary>
        Loading = 2,

        /// <summary>In a room that has not started, or is paused.</summary>
        Waiting = 3,

        /// <summary>Running frames, as a player or a spectator.</summary>
        Playing = 4,

        /// <summary>Cut off, and trying for as long as its seat is kept.</summary>
        Reconnecting = 5,

        /// <summary>The match is over, and its last frame has been run.</summary>
        Ended = 6,

        /// <summary>Refused, removed or lost; the status's message says which.</summary>
        Failed = 7,
    }

    /// <summary>A client at one moment. A member is zero or empty until it is known.</summary>
    public readonly struct ClientStatus
    {
        readonly NativeClientStatus status;

        internal ClientStatus(in NativeClientStatus status, string room, string message) =>
            (this.status, Room, Message) = (status, room, message);

        /// <summary>The room's id.</summary>
        public string Room { get; }

        /// <summary>Why the client failed or was last disconnected, to show.</summary>
        public string Message { get; }

        /// <summary>What the client is doing.</summary>
        public ClientState State => status.State;

        /// <summary>Your index in a frame's inputs. <see cref="Netcode.Seats.None"/> for a spectator, and
        /// before there is a room.</summary>
        public int Seat => status.Seat;

        /// <summary>How many seats the room has, taken or not.</summary>
        public int Seats => status.Seats;

        /// <summary>The match's frames per second.</summary>
        public int TickHz => status.TickHz;

        /// <summary>The number of the last confirmed frame that was run.</summary>
        public int Frame => status.Frame;

        /// <summary>How many frames have arrived and wait in the jitter buffer.</summary>
        public int Buffered => status.Buffered;

        /// <summary>The time to the server and back.</summary>
        public int RoundTripMs => status.RoundTripMs;

        /// <summary>From sampling the last input that was run to running it.</summary>
        public int LatencyMs => status.LatencyMs;

        /// <summary>The recent share of the server's datagrams that were lost.</summary>
        public int LossPerMille => status.LossPerMille;

        /// <summary>How many of your inputs came too late, so that the server filled one in.</summary>
        public int Filled => status.Filled;

        /// <summary>How often the state was found wrong, and was replaced by a snapshot.</summary>
        public int Desyncs => status.Desyncs;

        /// <summary>How often it has needed a new session to get back into its room.</summary>
        public int Reconnects => status.Reconnects;

        /// <summary>Rises each time that the server resumes the room after a crash; the frame may
        /// then go back.</summary>
        public int Epoch => status.Epoch;

        /// <summary>Of the state after the last checked frame, which at the end is the last.</summary>
        public ulong Checksum => status.Checksum;

        /// <summary>How much is here of the content, save or snapshot that is on its way.</summary>
        public int DownloadBytes => status.DownloadBytes;

        /// <summary>Its size; 0 if there is none.</summary>
        public int DownloadTotalBytes => status.DownloadTotalBytes;

        /// <summary>The size of the largest command that could be sent now; 0 if none.</summary>
        public int CommandBytes => status.CommandBytes;

        /// <summary>How many frames the predicted match is ahead of the confirmed one.</summary>
        public int PredictedFrames => status.PredictedFrames;

        /// <summary>How far ahead it may go: less than was asked while the game is too slow.</summary>
        public int PredictionLimit => status.PredictionLimit;

        /// <summary>How often a guess was wrong, so that the predicted match went back.</summary>
        public int Rollbacks => status.Rollbacks;

        /// <summary>How many frames the last rollback ran again.</summary>
        public int RollbackDepth => status.RollbackDepth;
    }
}
