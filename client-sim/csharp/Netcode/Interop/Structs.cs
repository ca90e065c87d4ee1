// The structs of lockstep/game.h, client.h and replay.h, member for member. All are blittable, so
// no runtime marshals them. A uint32_t that counts is an int here, which makes LS_NO_SEAT -1.
#nullable enable
#pragma warning disable CS0649 // The library fills in some of the fields.
using System;

namespace Lockstep.Netcode.Interop
{
    readonly unsafe struct NativeBytes
    {
        readonly byte* data;
        readonly nuint size;

        public NativeBytes(byte* data, int size)
        {
            this.data = data;
            this.size = (nuint)size;
        }

        public ReadOnlySpan<byte> Span => new ReadOnlySpan<byte>(data, (int)size);
    }

    unsafe struct NativeSink
    {
        public IntPtr Write, Context;

        public readonly void Put(Sink sink)
        {
            fixed (byte* data = sink.Written)
            {
                if (data != null)
                    ((delegate* unmanaged[Cdecl]<IntPtr, byte*, nuint, void>)Write)(Context, data, (nuint)sink.Written.Length);
            }
        }
    }

    unsafe struct NativeSetup
    {
        public ulong Seed;
        public int Seats, TickHz;
        public uint Rules;
        public byte* World;
        public NativeBytes Content;
        public IntPtr Opened;
        public NativeBytes Progress;
        public byte* Options;
    }

    struct NativeEvent
    {
        public FrameEventKind Kind;
        public int Seat;
        public NativeBytes Data;
    }

    unsafe struct NativeFrame
    {
        public int Number, Seats;
        public uint* Inputs;
        public bool* Filled;
        public NativeEvent* Events;
        public int EventCount, InputWords;
    }

    unsafe struct NativeField
    {
        public byte* Name;
        public FieldType Type;
        public int Length;
    }

    unsafe struct NativeTable
    {
        public byte* Name;
        public int Rows, FieldCount;
        public NativeField* Fields;
    }

    unsafe struct NativeCall
    {
        public int Seat, ArgumentCount;
        public byte** Arguments;
        public NativeSink Text, Json, Event;
    }

    unsafe struct NativeCommand
    {
        public byte* Name, Alias, Usage, Help;
        public IntPtr Run;
    }

    unsafe struct NativeCue
    {
        public int Frame, Seat;
        public byte* Kind, Value, Subject;

        public readonly Cue ToCue(StringCache strings) =>
            new Cue(Frame, Seat, strings.Of(Kind), strings.Of(Value), strings.Of(Subject));
    }

    unsafe struct NativePose
    {
        public int X, Y, Z, Facing;
        public byte* Animation;
        public int AnimationFrame;

        public readonly CharacterPose ToPose(StringCache strings) => new CharacterPose
        {
            X = X,
            Y = Y,
            Z = Z,
            Facing = Facing,
            Animation = Animation == null || *Animation == 0 ? null : strings.Of(Animation),
            AnimationFrame = AnimationFrame,
        };
    }

    unsafe struct NativeBotMemory
    {
        public const int WordCount = 62;

        public ulong Seed;
        public fixed uint Words[WordCount];
    }

    unsafe struct NativeGame
    {
        public int InterfaceVersion, Size;
        public byte* Name;
        public uint Rules;
        public IntPtr Create, Destroy, Step, Save, Load;
        public uint OldestRules;
        public int TickHz;
        public uint LegalBits, PressBits;
        public NativeTable* Tables;
        public int TableCount, CommandCount;
        public NativeCommand* Commands;
        public IntPtr OpenContent, CloseContent, Checksum, Over, Result, Persist, Checkpoints;
        public IntPtr Cue, Map, View, Predict, BotInput, Cheat;
        public byte UsesGlobals;
        public IntPtr BotCommand;
        public int InputWords;
        public InputBits* InputBits;
        public IntPtr BotWords;
        public int MaxCommandBytes, CommandBytesPerSecond;
        public IntPtr Copy;
    }

    unsafe struct NativeClientConfig
    {
        public int Size, BufferFrames;
        public IntPtr Game;
        public byte* Ticket, Server, ServerKey, Name, Watch;
        public NativeBytes Content;
        public IntPtr OnFrame, OnCue, Context;
        public int RollbackFrames, InputDelayFrames;
        public IntPtr OnPredictedCue;
    }

    unsafe struct NativeClientStatus
    {
        public int Size;
        public ClientState State;
        public int Seat, Seats, TickHz, Frame, Buffered, RoundTripMs, LatencyMs, LossPerMille;
        public int Filled, Desyncs, Reconnects, Epoch;
        public ulong Checksum;
        public fixed byte Room[32], Message[256];
        public int DownloadBytes, DownloadTotalBytes, CommandBytes;
        public int PredictedFrames, PredictionLimit, Rollbacks, RollbackDepth;
    }

    struct NativeReplayConfig
    {
        public int Size;
        public IntPtr Game;
        public NativeBytes File, Content;
        public IntPtr OnFrame, OnCue, Context;
    }

    unsafe struct NativeReplayStatus
    {
        public int Size, Frame, LastFrame, Seats, TickHz, DivergedFrame;
        public ulong Checksum;
        public fixed byte Room[32], Message[256];
    }
}
