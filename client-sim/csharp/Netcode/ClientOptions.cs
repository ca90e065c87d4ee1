#nullable enable
using System;

namespace Lockstep.Netcode
{
    /// <summary>Is told of a frame that has been run.</summary>
    public delegate void FrameHandler(Frame frame);

    /// <summary>Is told of a cue twice with one id: once when it is predicted, and once when it is
    /// confirmed or cancelled.</summary>
    public delegate void PredictedCueHandler(Cue cue, uint id, CueStage stage);

    /// <summary>How to join. One of <see cref="Ticket"/> and <see cref="Server"/> is required. A
    /// client reads these once, when it is made.</summary>
    public sealed class ClientOptions
    {
        /// <summary>For <see cref="BufferFrames"/>: wait as long as the link calls for.</summary>
        public const int BufferAdaptive = 0;

        /// <summary>For <see cref="BufferFrames"/>: run each frame as soon as it arrives.</summary>
        public const int BufferOff = -1;

        /// <summary>From your backend; it names the server and the player. Default: join as a
        /// guest.</summary>
        public string? Ticket { get; set; }

        /// <summary>HOST:PORT or [IPV6]:PORT; the port defaults to 7777. Default: the ticket's
        /// address.</summary>
        public string? Server { get; set; }

        /// <summary>The server's public key, as 64 hex digits. A guest refuses a server that has
        /// another. Default: accept any.</summary>
        public string? ServerKey { get; set; }

        /// <summary>A guest's name: up to 32 bytes of UTF-8. Default: the server chooses.</summary>
        public string? Name { get; set; }

        /// <summary>The id of the room that a guest spectates, or "" for the oldest. Default:
        /// play.</summary>
        public string? Watch { get; set; }

        /// <summary>The game's content, if you have it. It saves the download if it is the same as
        /// the server's. With a relay it is what is played.</summary>
        public ReadOnlyMemory<byte> Content { get; set; }

        /// <summary>The jitter buffer, which holds frames back so that they run evenly:
        /// <see cref="BufferAdaptive"/>, <see cref="BufferOff"/>, or 1 to 60 frames.</summary>
        public int BufferFrames { get; set; }

        /// <summary>Turns rollback on: a predicted match runs up to this many frames, at most 32,
        /// ahead of the confirmed one.</summary>
        public int RollbackFrames { get; set; }

        /// <summary>With rollback, how many frames your own inputs wait before they show, up to 16.
        /// Each makes rollbacks one frame shorter.</summary>
        public int InputDelayFrames { get; set; }

        /// <summary>Called during an update after each confirmed step.</summary>
        public FrameHandler? OnFrame { get; set; }

        /// <summary>Called during an update once for each cue that is for this player or for
        /// all.</summary>
        public Action<Cue>? OnCue { get; set; }

        /// <summary>Use this in place of <see cref="OnCue"/> to play cues with the predicted
        /// match.</summary>
        public PredictedCueHandler? OnPredictedCue { get; set; }
    }
}
